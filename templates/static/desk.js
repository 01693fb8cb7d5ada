// The exercise page's form: it saves the draft, takes a dropped file, and runs or submits without a reload.
// The text area always holds the code, whether or not the editor is built and stands in for it.
import { fetchPage, refresh, watch } from "./live.js";

const form = document.getElementById("desk");
const { source, file } = form.elements;
const problem = form.querySelector(".problem");
const saved = document.getElementById("saved");
const limit = Number(form.dataset.maxBytes);
const SAVE_AFTER_MS = 1500;
const REPEAT_MS = 10_000;
const OUTLIVES_PAGE_BYTES = 24_000; // Browsers finish a small request after its page is gone.
const TOO_LARGE = `It is over the limit of ${limit / 1024} KiB. Send only the CUDA source, without data.`;
const NO_ANSWER = "The portal did not answer.";

let editor = null;
let savedText = source.value;
let saveTimer = null;
let sent = null; // The text and number of the last thing sent, so that findings mark only the code they are about.
let chosen = null; // The file whose text the editor shows. It is sent byte for byte, until the text is edited.
let taking = null;
let submitted = null; // The last Submit, so that a second click on it uses no second attempt.
let whyUnsaved = "";
let queue = Promise.resolve();

function complain(message) {
  problem.textContent = message;
  problem.hidden = !message;
  if (message) problem.scrollIntoView({ block: "nearest" });
}

async function request(intent, text, upload) {
  const body = new FormData();
  body.set("intent", intent);
  body.set("csrf_token", form.elements.csrf_token.value);
  if (upload) body.set("file", upload);
  else body.set("source", text);
  const size = (upload ?? new Blob([text])).size;
  if (size > limit) throw new Error(TOO_LARGE);
  const options = { method: "POST", body, headers: { Accept: "application/json" }, keepalive: size < OUTLIVES_PAGE_BYTES };
  try {
    const answer = await fetch(form.action, options);
    return { status: answer.status, ...(await answer.json()) };
  } catch {
    throw new Error(NO_ANSWER);
  }
}

// A sign-in in another tab changes the form's token. Another person's must not be taken.
async function renewToken() {
  const page = await fetchPage(form.action).catch(() => null);
  if (page?.body.dataset.login !== document.body.dataset.login) return false;
  form.elements.csrf_token.value = page.querySelector("[name=csrf_token]").value;
  return true;
}

// One at a time, so that an older draft cannot land on a newer one.
function post(...what) {
  const turn = queue.then(async () => {
    let answer = await request(...what);
    if (answer.status === 400 && (await renewToken())) answer = await request(...what);
    if (answer.status >= 400) throw new Error(answer.message);
    return answer;
  });
  queue = turn.catch(() => {});
  return turn;
}

function showSaved(text) {
  savedText = text;
  whyUnsaved = "";
  saved.textContent = text === source.value ? "Draft saved" : "Saving…";
  history.replaceState(null, "", location.pathname); // A reload must show the draft, not what ?from= named.
}

async function save() {
  clearTimeout(saveTimer);
  const text = source.value;
  if (text === savedText) return;
  try {
    await post("save", text);
    showSaved(text);
  } catch (error) {
    saved.textContent = whyUnsaved = `Draft not saved. ${error.message}`;
    saveTimer = setTimeout(save, 10 * SAVE_AFTER_MS);
  }
}

function edited() {
  chosen = null;
  saved.textContent = source.value === savedText ? "" : whyUnsaved || "Saving…";
  clearTimeout(saveTimer);
  saveTimer = setTimeout(save, SAVE_AFTER_MS);
}

// Takes a copy, so that what is sent is what the editor shows, even if the file changes on disk.
async function take(picked) {
  try {
    if (picked.size > limit) throw new Error(TOO_LARGE);
    const copy = new File([await picked.arrayBuffer()], picked.name);
    const { text } = await post("save", "", copy);
    source.value = text;
    editor?.show(text);
    chosen = copy;
    showSaved(source.value);
    saved.textContent = `Loaded ${copy.name}`;
    complain("");
    return true;
  } catch (error) {
    complain(`The file was not taken. ${error.message}`);
    return false;
  } finally {
    file.value = "";
  }
}

function takeOne(files) {
  if (files.length !== 1) return complain("Choose one file: the CUDA source.");
  taking = take(files[0]).finally(() => (taking = null));
}

async function send(intent) {
  // A file that is still on its way is what the student means to send, and not the text that it will replace.
  if ((await taking) === false) return;
  const text = source.value;
  if (intent === "submit") {
    if (submitted?.text === text && Date.now() - submitted.at < REPEAT_MS) return;
    submitted = { text, at: Infinity };
  }
  form.setAttribute("aria-busy", "true");
  try {
    sent = { text, id: (await post(intent, text, chosen)).id };
    if (intent === "submit") submitted = { text, at: Date.now() };
    showSaved(text);
    complain("");
    await showReceipt(sent.id);
  } catch (error) {
    if (intent === "submit") submitted = null;
    complain(error.message === NO_ANSWER ? `${NO_ANSWER} Reload to see whether the code arrived.` : `Not sent. ${error.message}`);
  }
  form.removeAttribute("aria-busy");
}

async function showReceipt(id) {
  try {
    await refresh(`${form.action}?result=${id}`, () => sent.id === id);
    document.getElementById("headline")?.scrollIntoView({ block: "nearest" });
    watch();
  } catch {
    complain(`Your code is stored, as number ${id}, but this page could not fetch its state. Reload it.`);
  }
}

function markFindings() {
  const isCurrent = sent?.text === source.value && document.getElementById("result")?.dataset.id === `${sent.id}`;
  const findings = isCurrent ? document.querySelectorAll(".findings > li > .finding") : [];
  editor?.mark([...findings].flatMap(({ dataset }) =>
    dataset.lines.trim().split(" ").map((line, place) => ({ line: Number(line), kind: place ? "related" : dataset.severity })),
  ));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  // Enter in a field presses the first button, which is Save, and so never uses an attempt.
  if (event.submitter.value === "save") save();
  else send(event.submitter.value);
});
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat) form.querySelector("[value=run]")?.click();
}, { capture: true });
source.addEventListener("input", edited);
file.addEventListener("change", () => takeOne(file.files));

// On the whole page: a file dropped beside the form would otherwise replace the page.
for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    form.classList.toggle("dropping", kind === "dragover");
    if (kind === "drop") takeOne(event.dataTransfer.files);
  }, { capture: true });
}

document.addEventListener("refreshed", markFindings);
document.addEventListener("visibilitychange", () => document.hidden && save());
window.addEventListener("beforeunload", (event) => {
  if (source.value === savedText) return;
  save();
  event.preventDefault();
});
// Following a link waits for the draft, so the question above is asked only when it must be.
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]:not([href^='#'])");
  if (!link || source.value === savedText || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await save();
  location.assign(link.href);
});
for (const part of form.querySelectorAll(".scripted")) part.hidden = false;
form.querySelector("[value=save]").hidden = true;

if (form.dataset.editor) {
  editor = (await import(form.dataset.editor)).replace(source, form.dataset.nonce);
  document.getElementById("leaving").hidden = false;
}
