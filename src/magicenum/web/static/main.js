import { setUpExplore } from "./explore.js";
import { setUpMake } from "./make.js";
import { setUpSolve } from "./solve.js";
import { setUpWorksheet } from "./worksheet.js";

const tabs = [...document.querySelectorAll("[role=tab]")];
const panelOf = (tab) => document.getElementById(tab.getAttribute("aria-controls"));

function choose(chosen) {
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
    panelOf(tab).hidden = tab !== chosen;
  }
}

tabs.forEach((tab, index) => {
  tab.addEventListener("click", () => choose(tab));
  tab.addEventListener("keydown", (event) => {
    const place = { ArrowLeft: index - 1, ArrowRight: (index + 1) % tabs.length, Home: 0, End: -1 }[event.key];
    if (place === undefined) return;
    event.preventDefault();
    choose(tabs.at(place));
    tabs.at(place).focus();
  });
});
choose(tabs[0]);

for (const line of document.querySelectorAll(".definition")) {
  const { family } = line.closest("form").elements;
  const define = () => (line.textContent = family.selectedOptions[0].title.replaceAll("sum to S", "have the same sum"));
  family.addEventListener("change", define);
  define();
}

setUpSolve(document.querySelector("#solve form"));
setUpMake(document.querySelector("#make form"));
setUpWorksheet(document.querySelector("#worksheet form"));
setUpExplore(document.querySelector("#explore form"));
