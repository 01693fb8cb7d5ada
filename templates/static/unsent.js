// Keeps what is typed in a form until that form is sent, so that sending another or following a link loses nothing.
// It is kept for this tab and this login alone, with the version that the form showed, and the sign-in page clears it.
import { tabStorage } from "./storage.js";

const { login } = document.body.dataset;
const keyOf = (form) => `unsent ${login} ${form.getAttribute("action")}`;
const fieldsOf = (form) => [...form.querySelectorAll("textarea, select, input:not([type=hidden], [type=file])")];
const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);
const nameOf = (field) => (field.type === "checkbox" ? `${field.name} ${field.value}` : field.name);

export function isEdited(field) {
  if (JSON.parse(field.form.dataset.keep).includes(field.name)) return true;
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (field.options) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((each) => each.defaultSelected));
  return field.value !== field.defaultValue;
}

function keep(form) {
  const fields = fieldsOf(form).filter(isEdited).map((field) => [nameOf(field), valueOf(field)]);
  if (fields.length) tabStorage.setItem(keyOf(form), JSON.stringify({ fields, seen: form.elements.seen?.value }));
  else tabStorage.removeItem(keyOf(form));
}

function restore(form) {
  const kept = JSON.parse(tabStorage.getItem(keyOf(form)));
  if (!kept || form.querySelector(".unsent")) return;
  const values = new Map(kept.fields);
  for (const field of fieldsOf(form)) {
    if (values.has(nameOf(field))) field[field.type === "checkbox" ? "checked" : "value"] = values.get(nameOf(field));
  }
  if (kept.seen) form.elements.seen.value = kept.seen;
  form.closest("details")?.setAttribute("open", "");
  form.elements.csrf_token.before(document.getElementById("unsent").content.cloneNode(true));
}

function restoreAll() {
  for (const form of document.querySelectorAll("form[data-keep]")) (form.querySelector(".refusal") ? keep : restore)(form);
}

addEventListener("input", ({ target }) => target.form?.dataset.keep && keep(target.form));
addEventListener("submit", ({ target }) => tabStorage.removeItem(keyOf(target)));
addEventListener("click", ({ target }) => {
  if (!target.matches("[data-discard]")) return;
  tabStorage.removeItem(keyOf(target.closest("form")));
  if (!target.href || location.hash) location.reload();
});
document.addEventListener("refreshed", restoreAll);
if (document.querySelector("[autocomplete=current-password]")) tabStorage.clear();
restoreAll();
