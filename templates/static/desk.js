// The exercise page's form: it takes dropped files, and runs or submits without a reload.
import { NO_ANSWER, checkUpload, post, save, saveSoon } from "./draft.js";
import { asCode, code, form, mark, open, show, withEditors } from "./files.js";
import { dropped, inFolder } from "./folders.js";
import { refresh, watch } from "./live.js";

const SENT_AS_IS_BYTES = 4 * 2 ** 20; // A larger zip is not uploaded again with each Run: its text is sent instead.
const { file, folder } = form.elements;
const taken = document.getElementById("taken");
const problem = form.querySelector("[role=alert]");
const question = document.getElementById("question");
const resent = document.getElementById("resent");
const sending = new Set(); // The intents whose answers are awaited.

let sent = null; // The code and number of the last thing sent, so that findings mark only the code they are about.
let chosen = null; // The files whose text the editor shows. They are sent byte for byte, until the text is edited.
let taking = null;

function tell(box, message) {
  box.textContent = message;
  box.hidden = !message;
  if (message) box.scrollIntoView({ block: "nearest" });
}

// Takes copies, so that what is sent is what the editor shows, even if a file changes on disk.
async function take(finding) {
  try {
    const picked = await finding;
    if (!picked.length) throw new Error("It has no source file.");
    checkUpload(picked.map(({ file }) => file));
    const files = await Promise.all(picked.map(async ({ path, file }) => new File([await file.arrayBuffer()], path)));
    await save();
    const answer = await post({ intent: "save", typed: code(), files });
    if (answer.has_code) {
      show(asCode(answer.code));
      chosen = answer.is_whole && new Blob(files).size <= SENT_AS_IS_BYTES ? files : null;
    }
    saveSoon();
    const names = new Set(files.map(({ name }) => name.split("/")[0]));
    document.getElementById("saved").textContent = `Loaded ${names.size > 1 ? `${names.size} files` : [...names]}`;
    tell(problem, "");
    tell(taken, answer.notice);
    question.hidden = true; // It may have been about a file that is here now.
    if (document.querySelector("#attached p")) await refresh(form.action, () => true).then(watch, () => {});
    return true;
  } catch (error) {
    tell(problem, `Nothing was taken. ${error.message}`);
    return false;
  } finally {
    file.value = folder.value = "";
  }
}

// In turn, since each starts from the code that the one before it left.
function takeNext(finding) {
  const mine = Promise.resolve(taking).then(() => take(finding)).finally(() => taking === mine && (taking = null));
  taking = mine;
}

// The portal decides which names are allowed. Removing a file keeps the old draft under Earlier drafts.
async function changeFiles(fields) {
  try {
    await taking;
    const answer = await post({ ...fields, typed: code() });
    show(asCode(answer.code));
    chosen = null;
    saveSoon();
    tell(problem, "");
    open(fields.new_file?.trim());
    if (fields.new_file) [form.elements.new_file.value, document.getElementById("new-file").open] = ["", false];
  } catch (error) {
    tell(problem, error.message);
  }
}

// `costs` has the keys of what the student has been shown that a submission costs.
async function send(intent, costs) {
  // A file that is still on its way is what the student means to send, and not the text that it will replace.
  if ((await taking) === false || sending.has(intent)) return;
  const typed = code();
  sending.add(intent);
  form.setAttribute("aria-busy", "true");
  try {
    const answer = await post({ intent, shown_costs: costs, ...(chosen ? { files: chosen, code_only: 1 } : { typed }) }, typed);
    tell(problem, "");
    if (answer.confirm) return await ask(answer);
    if (intent === "submit") question.hidden = true;
    sent = { typed, id: answer.id };
    await showReceipt(sent.id);
    tell(taken, "");
    tell(resent, answer.notice);
  } catch (error) {
    const again = intent === "submit" ? "Submit the same code again: if it did arrive, that uses no attempt." : "Try again.";
    tell(problem, error.message === NO_ANSWER ? `${NO_ANSWER} ${again}` : `Not sent. ${error.message}`);
  } finally {
    sending.delete(intent);
    if (!sending.size) form.removeAttribute("aria-busy");
  }
}

async function ask({ message, confirm }) {
  question.querySelector("span").textContent = message;
  form.elements.confirmed.value = confirm;
  question.hidden = false;
  tell(resent, "");
  await refresh(form.action, () => true).catch(() => {}); // The question itself says all that matters.
  question.focus();
  watch();
}

async function showReceipt(id) {
  try {
    await refresh(`${form.action}?result=${id}`, () => sent.id === id);
    document.getElementById("headline")?.scrollIntoView({ block: "nearest" });
    watch();
  } catch {
    tell(problem, `Your code is stored, as number ${id}, but this page could not fetch its state. Reload it.`);
  }
}

function markFindings() {
  const isCurrent = sent?.typed === code() && document.getElementById("result")?.dataset.id === `${sent.id}`;
  const findings = isCurrent ? document.querySelectorAll(".findings > li > .finding") : [];
  mark([...findings].flatMap(({ dataset }) =>
    dataset.lines.trim().split(" ").map((line, place) => ({ file: dataset.file, line: Number(line), kind: place ? "related" : dataset.severity })),
  ));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const { name, value } = event.submitter;
  if (name === "confirmed") send("submit", value);
  else if (name === "remove") changeFiles({ remove: value });
  else if (value === "add") changeFiles({ intent: "add", new_file: form.elements.new_file.value });
  // Enter in a field presses the first button, which is Add or Save, and so never uses an attempt.
  else if (value === "save" || value === "overwrite") save(value);
  else if (value === "submit" && !question.hidden) question.focus();
  else send(value, form.elements.shown_costs.value);
});
question.addEventListener("click", (event) => {
  // Scrolling to the question may bring its buttons under the second click of a double click on Submit.
  if (event.detail > 1) return event.preventDefault();
  if (!event.target.matches("[type=button]")) return;
  question.hidden = true;
  form.querySelector("[value=submit]").focus();
});
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat) form.querySelector("[value=run]")?.click();
}, { capture: true });
form.addEventListener("input", ({ target }) => target.matches("textarea") && (chosen = null), { capture: true });
file.addEventListener("change", () => file.files.length && takeNext([...file.files].map((each) => ({ path: each.name, file: each }))));
folder.addEventListener("change", () => takeNext(inFolder(folder.files)));
document.getElementById("choose-folder").addEventListener("click", () => folder.click());

// On the whole page: a file dropped beside the form would otherwise replace the page.
for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    form.classList.toggle("dropping", kind === "dragover");
    if (kind === "drop") takeNext(dropped(event.dataTransfer));
  }, { capture: true });
}

document.addEventListener("refreshed", markFindings);
for (const part of form.querySelectorAll(".scripted")) part.hidden = false;

await withEditors();
