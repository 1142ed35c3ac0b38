import { Activity, onSubmit } from "./activity.js";
import { showGallery } from "./elements.js";

export function setUpWorksheet(form) {
  const { order, title, "smallest number": smallest, "largest number": largest } = form.elements;
  const activity = new Activity(form);
  const ready = form.querySelector(".ready");
  let address = "";

  const suggestLargest = () => (largest.placeholder = Number(smallest.value || 1) + order.value ** 2 - 1);
  form.addEventListener("input", suggestLargest);
  suggestLargest();

  onSubmit(form, async () => {
    const heading = title.value.trim() || title.placeholder;
    const sheet = await activity.run("worksheet");
    if (!sheet) return;
    const bytes = Uint8Array.from(atob(sheet.pdf), (character) => character.charCodeAt(0));
    URL.revokeObjectURL(address);
    address = URL.createObjectURL(new Blob([bytes], { type: "application/pdf" }));
    for (const link of ready.querySelectorAll("a")) link.href = address;
    form.querySelector(".help").hidden = true;
    ready.hidden = false;
    ready.querySelector("h2").textContent = heading;
    showGallery(form.querySelector(".gallery"), sheet.grids);
    ready.querySelector("a").focus();
  });
}
