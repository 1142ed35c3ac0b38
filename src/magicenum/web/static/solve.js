import { Activity, onSubmit } from "./activity.js";
import { Board } from "./board.js";
import { element } from "./elements.js";
import { parse } from "./numbers.js";

export function setUpSolve(form) {
  const { order, family, sum, step, back, clear } = form.elements;
  const [list, verdict, badge, help] = [".steps", ".verdict", ".badge", ".help"].map((name) => form.querySelector(name));
  const activity = new Activity(form);
  const board = new Board(form, edited);
  let solution = null;

  /** Filling a blank goes on from the steps so far; changing a number undoes them. */
  function edited(cell, before) {
    if (!before.trim()) cell.classList.add("fresh");
    cell.classList.remove("found");
    forget(!cell.classList.contains("fresh"));
  }

  function forget(found = true) {
    activity.stop();
    solution = null;
    for (const cell of found ? board.cells : []) {
      if (cell.classList.contains("found")) cell.value = "";
      cell.classList.remove("found");
    }
    highlight();
    list.replaceChildren();
    verdict.textContent = badge.textContent = "";
    help.hidden = false;
    sum.placeholder = "unknown";
    board.sum = sum.value;
    board.update();
  }

  function load(grid, total = "") {
    order.value = grid.length;
    sum.value = total;
    board.show(grid);
    forget();
  }

  function highlight({ cell, uses = [] } = {}) {
    for (const each of board.cells) each.classList.remove("used", "current");
    for (const place of uses) board.at(...place).classList.add("used");
    if (cell) board.at(...cell).classList.add("current");
  }

  function take(next) {
    if (next.cell) {
      board.at(...next.cell).value = next.value;
      board.at(...next.cell).classList.add("found");
    } else {
      board.sum = sum.placeholder = next.value;
    }
    const sentence = next.text.replace(/^(?!r\d)./, (first) => first.toUpperCase());
    const [words, working = ""] = sentence.split(/(?<=: |, so )(?=[^a-z]+$)/);
    const item = element("li", next.guess ? "guess" : "", words);
    item.append(element("span", "working", working));
    item.addEventListener("pointerenter", () => highlight(next));
    list.append(item);
  }

  async function advance(toTheEnd) {
    solution ??= await activity.run("solve", { grid: board.texts() });
    if (!solution) return;
    for (const cell of board.cells) cell.classList.remove("fresh");
    const steps = solution.steps.splice(0, toTheEnd ? Infinity : 1);
    steps.forEach(take);
    highlight(toTheEnd ? undefined : steps[0]);
    board.update();
    help.hidden = true;
    list.scrollTop = toTheEnd ? 0 : list.scrollHeight;
    if (solution.steps.length) return;
    verdict.textContent = solution.verdict;
    verdict.dataset.mark = solution.solved ? "right" : "wrong";
    badge.textContent = list.children.length ? (solution.difficulty ?? "") : "";
  }

  async function paste(event) {
    const text = event.clipboardData.getData("text");
    if (!event.target.matches(".cell") || parse(text) || !text.trim()) return;
    event.preventDefault();
    const read = await activity.run("read", { text });
    if (!read) return;
    load(read.grid, read.sum);
    board.cells[0].focus();
    if (read.others) activity.error.textContent = `This is the first of the ${read.others + 1} grids that you pasted.`;
  }

  const sized = (n, old = []) => Array.from(Array(n), (_, r) => Array.from(Array(n), (_, c) => old[r]?.[c] ?? ""));

  onSubmit(form, () => advance(true));
  step.addEventListener("click", () => advance(false));
  back.addEventListener("click", () => forget());
  clear.addEventListener("click", () => load(sized(board.order)));
  order.addEventListener("change", () => load(sized(+order.value, board.texts((cell) => cell.matches(".found")))));
  family.addEventListener("change", () => forget());
  sum.addEventListener("input", () => forget());
  form.addEventListener("paste", paste);
  for (const button of form.querySelectorAll("[data-example]")) {
    button.addEventListener("click", () => {
      family.value = "magic";
      load(button.dataset.example.split(";").map((row) => row.split(" ").map((text) => text.replace("_", ""))));
    });
  }
  load(sized(+order.value));
}
