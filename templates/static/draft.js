// Sends the exercise form's code to the portal, saves it as one types, and says truly how it stands to the draft.
import { asCode, code, fieldsOf, form } from "./files.js";
import { addLocalTimes, fetchPage } from "./live.js";

const { draft_version: version, replaces } = form.elements;
const status = document.getElementById("saved");
const conflict = document.getElementById("conflict");
const otherCode = document.getElementById("other-code");
const otherTabs = new BroadcastChannel(`draft ${form.action}`);
const SAVE_AFTER_MS = 1500;
const OUTLIVES_PAGE_BYTES = 24_000; // Browsers finish a small request after its page is gone.
const AS_JSON = { Accept: "application/json" };
export const NO_ANSWER = "The portal did not answer.";

let stored = code({ asServed: true }); // The portal has this code, though perhaps not as the draft.
let isDraft = status.textContent !== "";
let unanswered = null; // Code that was sent, and may or may not have been stored.
let whyUnsaved = "";
let saveTimer = null;
let queue = Promise.resolve();

const isStored = () => unanswered === null && code() === stored;

function showStatus() {
  if (!isStored()) status.textContent = whyUnsaved || "Saving…";
  else if (!conflict.hidden) status.textContent = "Changed elsewhere";
  else status.textContent = isDraft ? "Draft saved" : "";
}

// One at a time, so that each request carries the version that the one before it left.
function inTurn(work) {
  const turn = queue.then(work);
  queue = turn.catch(() => {});
  return turn;
}

export function checkUpload(files) {
  const limit = Number(form.dataset.maxUpload);
  if (files.reduce((sum, file) => sum + file.size, 0) > limit) {
    throw new Error(`It is over the limit of ${limit / 2 ** 20} MiB. Leave out its data and build products.`);
  }
}

// `typed` is the editor's code, as `code` gives it. `files` are sent in its place, or beside it.
async function request({ typed, files = [], ...fields }) {
  const body = new FormData();
  const always = { csrf_token: form.elements.csrf_token.value, draft_version: version.value, replaces: replaces.value };
  const texts = typed ? fieldsOf(typed) : {};
  for (const [name, value] of Object.entries({ ...always, ...fields, ...texts })) body.set(name, value);
  for (const file of files) body.append("file", file);
  const limit = Number(form.dataset.maxBytes);
  if (Object.values(texts).some((text) => new Blob([text]).size > limit)) {
    throw new Error(`A file is over the limit of ${limit / 1024} KiB. Send only the CUDA source, without data.`);
  }
  const { size } = new Blob([typed ?? "", ...files]);
  try {
    const answer = await fetch(form.action, { method: "POST", body, headers: AS_JSON, keepalive: size < OUTLIVES_PAGE_BYTES });
    if (answer.status === 413 && !answer.headers.get("Content-Type")?.includes("json")) {
      return { status: 413, message: "The course's server takes nothing so large. Send only the source files." };
    }
    return { status: answer.status, ...(await answer.json()) };
  } catch {
    unanswered = files.length ? null : typed;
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

async function exchange(fields, held) {
  let answer = await request(fields);
  if (answer.status === 400 && (await renewToken())) answer = await request(fields);
  if (answer.draft) noteStored(held ?? asCode(answer.code), answer.draft);
  else if (!answer.confirm) throw new Error(answer.message);
  return answer;
}

// Learns the version that a lost answer held, or this tab would take its own change for another's.
async function catchUp() {
  if (unanswered !== null) await exchange({ intent: "save", typed: unanswered }, unanswered);
}

// `held` is the code that the fields hold. For files that the editor does not show yet, the portal gives it.
export function post(fields, held) {
  return inTurn(async () => {
    await catchUp();
    return exchange(fields, held);
  });
}

function noteStored(held, draft) {
  [stored, unanswered, whyUnsaved] = [held, null, ""];
  [version.value, replaces.value] = [draft.version, ""];
  isDraft = true;
  showConflict(draft.is_conflict);
  if (otherCode?.querySelector("a")) {
    otherCode.style.minHeight = `${otherCode.offsetHeight}px`; // Submit must not move under a pointer that is on Run.
    otherCode.textContent = `This code is now your draft.${draft.has_kept ? " The one before it is under Earlier drafts." : ""}`;
  }
  history.replaceState(null, "", location.pathname); // A reload must show the draft, not what the address named.
  if (draft.has_kept) showEarlierDrafts().catch(() => {}); // The next page lists them.
  if (!draft.is_conflict) otherTabs.postMessage("saved");
  saveSoon();
}

function showConflict(isConflict) {
  const isNew = isConflict && conflict.hidden;
  conflict.hidden = !isConflict;
  if (isConflict) otherCode?.remove();
  if (isNew) conflict.scrollIntoView({ block: "nearest" });
  showStatus();
}

async function showEarlierDrafts() {
  const page = await fetchPage(form.action);
  if (page.body.dataset.login !== document.body.dataset.login) return;
  const [old, fresh] = [document, page].map((each) => each.getElementById("earlier"));
  fresh.querySelector("details")?.toggleAttribute("open", Boolean(old.querySelector("[open]")));
  old.replaceWith(fresh);
  addLocalTimes();
}

// With no intent, it saves only what has changed.
export function save(intent) {
  clearTimeout(saveTimer);
  return inTurn(async () => {
    try {
      await catchUp();
      if (intent || !isStored()) await exchange({ intent: intent ?? "save", typed: code() }, code());
    } catch (error) {
      status.textContent = whyUnsaved = `Draft not saved. ${error.message}`;
      saveTimer = setTimeout(save, 10 * SAVE_AFTER_MS);
    }
  });
}

export function saveSoon() {
  showStatus();
  clearTimeout(saveTimer);
  if (!isStored()) saveTimer = setTimeout(save, SAVE_AFTER_MS);
}

// If this fails, the next save still finds the conflict.
function checkVersion() {
  inTurn(async () => {
    const current = (await (await fetch(form.action, { headers: AS_JSON })).json()).version;
    if (current && unanswered === null) showConflict(current !== version.value);
  }).catch(() => {});
}

form.querySelector("[value=save]").hidden = !replaces.value;
saveSoon();

form.addEventListener("input", saveSoon, { capture: true });
otherTabs.addEventListener("message", checkVersion);
window.addEventListener("focus", checkVersion);
document.addEventListener("visibilitychange", () => (document.hidden ? save() : checkVersion()));
window.addEventListener("beforeunload", (event) => {
  if (isStored()) return;
  save();
  event.preventDefault();
});
// Following a link waits for the draft, so the question above is asked only when it must be.
document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]:not([href^='#'])");
  if (!link || isStored() || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await save();
  location.assign(link.href);
});
