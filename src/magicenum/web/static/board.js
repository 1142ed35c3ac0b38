// A grid with the sum of each row, column and diagonal in its margin.

import { element } from "./elements.js";
import { key, parse, total, write } from "./numbers.js";

const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export class Board {
  /** With `onEdit`, the cells can be typed in; it is called with the cell and the text that it had. */
  constructor(form, onEdit = null) {
    this.root = form.querySelector(".board");
    this.state = form.querySelector(".state");
    this.family = form.elements.family;
    this.onEdit = onEdit;
    this.sum = "";
  }

  show(grid) {
    const n = (this.order = grid.length);
    const span = [...grid.keys()];
    this.cells = grid.flatMap((row, r) => row.map((text, c) => this.#cell(text, r, c)));
    const line = (label, className, place) => {
      const output = element("span", `sum ${className}`);
      output.setAttribute("role", "img");
      return { label, output, cells: span.map((i) => this.at(...place(i))), isDiagonal: className.includes("diagonal") };
    };
    const rows = span.map((r) => line(`Row ${r + 1}`, "row", (i) => [r, i]));
    const columns = span.map((c) => line(`Column ${c + 1}`, "column", (i) => [i, c]));
    const down = line("Main diagonal", "diagonal down", (i) => [i, i]);
    const up = line("Antidiagonal", "diagonal up", (i) => [i, n - 1 - i]);
    this.lines = [...rows, ...columns, down, up];
    this.root.style.setProperty("--order", n);
    this.root.replaceChildren(
      up.output,
      ...rows.flatMap((row) => [...row.cells, row.output]),
      ...columns.map((column) => column.output),
      down.output,
    );
    this.update();
  }

  at(row, column) {
    return this.cells[row * this.order + column];
  }

  texts(isLeftOut = () => false) {
    const span = [...Array(this.order).keys()];
    return span.map((r) => span.map((c) => (isLeftOut(this.at(r, c)) ? "" : this.at(r, c).value.trim())));
  }

  update() {
    const numbers = new Map(this.cells.map((cell) => [cell, parse(cell.value)]));
    for (const [cell, number] of numbers) {
      cell.dataset.was = cell.value;
      cell.setAttribute("aria-invalid", !number && !/^\s*[-−+_?.]?\s*$/.test(cell.value));
    }
    const lines = this.lines.map((line) => {
      const known = line.cells.map((cell) => numbers.get(cell)).filter(Boolean);
      const counts = !line.isDiagonal || "diagonals" in this.family.selectedOptions[0].dataset;
      return { ...line, counts, isEmpty: !known.length, isFull: known.length === this.order, total: total(known) };
    });
    const judged = lines.filter((line) => line.counts && line.isFull);
    const wanted = parse(this.sum) ?? commonest(judged.map((line) => line.total));
    for (const line of lines) {
      line.mark = judged.includes(line) ? (key(line.total) === key(wanted) ? "right" : "wrong") : "open";
      line.output.textContent = line.isEmpty ? "" : write(line.total);
      line.output.dataset.mark = line.mark;
      const remark = { right: "", wrong: ", which is wrong", open: line.isFull ? "" : " so far" }[line.mark];
      line.output.setAttribute("aria-label", `${line.label}: ${write(line.total)}${remark}`);
    }
    this.#fit();
    this.#describe(lines, wanted, [...numbers.values()]);
  }

  #fit() {
    const longest = (texts) => Math.max(2, ...texts.map((text) => text.length));
    this.root.style.setProperty("--cell-length", longest(this.cells.map((cell) => cell.value)));
    this.root.style.setProperty("--sum-length", longest(this.lines.map((line) => line.output.textContent)));
  }

  #describe(lines, wanted, numbers) {
    const unread = this.cells.find((cell) => cell.getAttribute("aria-invalid") === "true");
    const wrong = lines.find((line) => line.mark === "wrong");
    let [mark, text] = ["open", ""];
    if (unread) {
      [mark, text] = ["wrong", `“${unread.value}” is not a number.`];
    } else if (wrong) {
      [mark, text] = ["wrong", `${wrong.label} adds up to ${write(wrong.total)}, not ${write(wanted)}.`];
    } else if (numbers.every(Boolean)) {
      const which = lines.every((line) => line.counts) ? "row, column and diagonal" : "row and column";
      const repeats = new Set(numbers.map(key)).size < numbers.length ? ", but a number is repeated" : "";
      [mark, text] = ["right", `Every ${which} adds up to ${write(wanted)}${repeats}.`];
    }
    this.state.dataset.mark = mark;
    if (this.state.textContent !== text) this.state.textContent = text;
  }

  #cell(text, row, column) {
    const cell = element("input", "cell");
    Object.assign(cell, { value: text, maxLength: 40, spellcheck: false, readOnly: !this.onEdit });
    cell.setAttribute("aria-label", `Row ${row + 1}, column ${column + 1}`);
    if (!this.onEdit) {
      cell.tabIndex = -1;
      return cell;
    }
    cell.addEventListener("focus", () => cell.select());
    cell.addEventListener("input", () => {
      this.onEdit(cell, cell.dataset.was);
      this.update();
    });
    cell.addEventListener("keydown", (event) => this.#move(event, row, column));
    return cell;
  }

  /** Left and right first move the caret through a number that is being edited. */
  #move(event, row, column) {
    const { selectionStart: start, selectionEnd: end, value } = event.target;
    const isInside = { ArrowLeft: start > 0, ArrowRight: end < value.length }[event.key];
    if (!(event.key in MOVES) || isInside || event.shiftKey || event.altKey || event.metaKey) return;
    const [r, c] = [row + MOVES[event.key][0], column + MOVES[event.key][1]];
    if (Math.min(r, c) < 0 || Math.max(r, c) >= this.order) return;
    event.preventDefault();
    this.at(r, c).focus();
  }
}

function commonest(numbers) {
  const times = (number) => numbers.filter((other) => key(other) === key(number)).length;
  return numbers.reduce((best, number) => (times(number) > times(best) ? number : best), numbers[0]);
}
