// The editor's files, with a tab for each. Text areas always hold the code, whether or not editors stand in for them.

export const form = document.getElementById("desk");
const tabs = document.getElementById("tabs");
const OTHER = "source:";
const editors = new Map(); // By panel. Each is made when its tab is first opened.
let makeEditor = null;
let marks = [];
let serial = 0;

const panels = (selector = "") => [...form.querySelectorAll(`#files > .file${selector}`)];
const ownPanels = () => panels(":not(.provided)");
const areaOf = (panel) => panel.querySelector("textarea");
const baseOf = (name) => name.split("/").pop();

// Code is a string, so that two are the same if they are equal.
export function asCode({ text, others }) {
  return JSON.stringify([text, Object.entries(others).sort(([a], [b]) => (a < b ? -1 : 1))]);
}

export function code({ asServed = false } = {}) {
  const [first, ...rest] = ownPanels().map((panel) => [panel.dataset.name, areaOf(panel)[asServed ? "defaultValue" : "value"]]);
  return asCode({ text: first[1], others: Object.fromEntries(rest) });
}

export function fieldsOf(held) {
  const [source, others] = JSON.parse(held);
  return { source, ...Object.fromEntries(others.map(([name, text]) => [OTHER + name, text])) };
}

export function show(held) {
  const [text, entries] = JSON.parse(held);
  const [first, ...rest] = ownPanels();
  const others = new Map(entries);
  fill(first, text);
  for (const panel of rest) {
    if (others.has(panel.dataset.name)) fill(panel, others.get(panel.dataset.name));
    else panel.remove();
    others.delete(panel.dataset.name);
  }
  for (const [name, each] of others) fill(add(name), each);
  marks = [];
  drawTabs();
}

function fill(panel, text) {
  if (areaOf(panel).value === text) return;
  areaOf(panel).value = text;
  editors.get(panel)?.show(text);
}

function add(name) {
  const panel = document.getElementById("blank-file").content.firstElementChild.cloneNode(true);
  const id = `added-${++serial}`;
  panel.dataset.name = name;
  Object.assign(areaOf(panel), { id, name: OTHER + name });
  Object.assign(panel.querySelector("label"), { htmlFor: id, textContent: name });
  panel.querySelector("button").value = panel.querySelector("button span").textContent = name;
  ownPanels().at(-1).after(panel);
  return panel;
}

export function open(name) {
  const panel = panels().find((each) => each.dataset.name === name);
  select(panel ?? panels()[0]);
  (tabs.hidden ? areaOf(panels()[0]) : tabs.querySelector("[aria-selected=true]")).focus();
}

function select(chosen) {
  panels().forEach((panel, index) => {
    panel.hidden = panel !== chosen;
    Object.assign(tabs.children[index], { ariaSelected: panel === chosen, tabIndex: panel === chosen ? 0 : -1 });
  });
  if (makeEditor && !editors.has(chosen)) editors.set(chosen, makeEditor(areaOf(chosen), form.dataset.nonce));
  drawMarks();
}

function drawTabs() {
  const current = panels(":not([hidden])")[0] ?? panels()[0];
  tabs.hidden = panels().length < 2;
  tabs.replaceChildren(...panels().map((panel) => {
    const tab = Object.assign(document.createElement("button"), { type: "button", role: "tab" });
    const isProvided = panel.matches(".provided");
    tab.textContent = panel.querySelector("label").textContent;
    tab.classList.toggle("provided", isProvided);
    if (isProvided) tab.title = "Provided, and read-only";
    tab.addEventListener("click", () => select(panel));
    panel.role = tabs.hidden ? null : "tabpanel";
    return tab;
  }));
  select(current);
}

// Each has a `file`, a `line` and a `kind`.
export function mark(lines) {
  marks = lines;
  drawMarks();
}

function drawMarks() {
  const own = ownPanels();
  // A lone file that was sent under a name of its own is the first.
  const panelOf = ({ file }) => own.find((panel) => baseOf(panel.dataset.name) === baseOf(file)) ?? own[0];
  own.forEach((panel, index) => {
    const lines = marks.filter((each) => each.line && panelOf(each) === panel);
    tabs.children[index].classList.toggle("has-findings", lines.length > 0);
    editors.get(panel)?.mark(lines);
  });
}

tabs.addEventListener("keydown", (event) => {
  const all = panels(), at = all.findIndex((panel) => !panel.hidden);
  const next = { ArrowLeft: at - 1, ArrowRight: (at + 1) % all.length, Home: 0, End: -1 }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  open(all.at(next).dataset.name);
});
drawTabs();

export async function withEditors() {
  if (!form.dataset.editor) return;
  makeEditor = (await import(form.dataset.editor)).replace;
  select(panels(":not([hidden])")[0]);
  document.getElementById("leaving").hidden = false;
}
