import { Activity, onSubmit } from "./activity.js";
import { Board } from "./board.js";

export function setUpMake(form) {
  const { vary, copy } = form.elements;
  const activity = new Activity(form);
  const board = new Board(form);
  const copyLabel = copy.textContent;

  async function make(button) {
    const made = await activity.run("make", button === vary ? { seed: Math.floor(Math.random() * 2 ** 32) } : {});
    copy.textContent = copyLabel;
    if (made) board.show(made.grid);
  }

  onSubmit(form, make);
  copy.addEventListener("click", async () => {
    await navigator.clipboard.writeText(board.texts().map((row) => row.join("\t")).join("\n"));
    copy.textContent = "Copied";
  });
  make();
}
