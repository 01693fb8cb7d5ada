// The playground's form: its editor, Ctrl+Enter, and the last run's findings on their lines.
import { tabStorage } from "./storage.js";

const form = document.getElementById("desk");
const source = document.getElementById("source");
const PLACE = "playground place";
let editor = null;

// Findings mark only the code that they are about.
function markFindings() {
  const isCurrent = document.getElementById("ran")?.dataset.isSaved && source.value === source.defaultValue && !form.querySelector(".refusal");
  const findings = isCurrent ? document.querySelectorAll(".findings > li > .finding") : [];
  editor?.mark([...findings].flatMap(({ dataset }) =>
    dataset.lines.trim().split(" ").map((line, place) => ({ line: Number(line), kind: place ? "related" : dataset.severity })),
  ));
}

form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat) form.querySelector("[value=run]").click();
}, { capture: true });
// Sending the form loads a page, which should open where the typing stopped.
form.addEventListener("submit", () => editor && tabStorage.setItem(PLACE, editor.cursor()));
document.addEventListener("refreshed", markFindings);
for (const part of form.querySelectorAll(".scripted")) part.hidden = false;

if (form.dataset.editor) {
  editor = (await import(form.dataset.editor)).replace(source, form.dataset.nonce);
  document.getElementById("leaving").hidden = false;
  if (tabStorage.getItem(PLACE) && !form.querySelector(".refusal")) editor.focusAt(Number(tabStorage.getItem(PLACE)));
  tabStorage.removeItem(PLACE);
  markFindings();
}
