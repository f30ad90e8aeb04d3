"use strict";
const all = (selector) => [...document.querySelectorAll(selector)];
const toolbar = document.querySelector("nav");
const search = toolbar.querySelector("input");
const buttons = all("header button");
const chosen = { verdict: null, rule: null };
const programs = all(".program").map((element) => ({
  element,
  rules: JSON.parse(element.dataset.rules),
  text: [...element.querySelectorAll(".name, .task, .line")].map((part) => part.textContent.toLowerCase()).join("\n"),
}));

const keyOf = (button) => ("rule" in button.dataset ? "rule" : "verdict");
const isChosen = (button) => chosen[keyOf(button)] === button.dataset[keyOf(button)];
const shown = () => all(".program:not([hidden])");

function filter() {
  const words = search.value.trim().toLowerCase();
  for (const { element, rules, text } of programs) {
    element.hidden =
      (chosen.verdict !== null && element.dataset.verdict !== chosen.verdict) ||
      (chosen.rule !== null && !rules.includes(chosen.rule)) ||
      !text.includes(words);
  }
  for (const button of buttons) button.setAttribute("aria-pressed", isChosen(button));
  const filters = [chosen.verdict, chosen.rule].filter(Boolean);
  toolbar.querySelector("output").value = [`${shown().length} of ${programs.length} shown`, ...filters].join(", ");
  document.getElementById("reset").hidden = !filters.length && !words;
}

for (const button of buttons) {
  button.onclick = () => {
    chosen[keyOf(button)] = isChosen(button) ? null : button.dataset[keyOf(button)];
    filter();
  };
}
search.oninput = filter;
document.getElementById("reset").onclick = () => {
  chosen.verdict = chosen.rule = null;
  search.value = "";
  filter();
};
document.getElementById("unfold").onclick = () => shown().forEach((element) => (element.open = true));
document.getElementById("fold").onclick = () => shown().forEach((element) => (element.open = false));

toolbar.hidden = programs.length < 2;
if (programs.length === 1) programs[0].element.open = true;
filter();
