// Keeps the queue and a running regrade up to date, and lets a click on a line's number start a comment there.
import { refresh } from "./live.js";
import { isEdited } from "./unsent.js";

const RENEW_MS = 2000;

document.addEventListener("click", ({ target }) => {
  const form = document.getElementById("comment");
  if (!form || !target.matches(".line") || !getSelection().isCollapsed) return;
  form.elements.line.value = target.dataset.number;
  if (form.elements.in_file) form.elements.in_file.value = target.closest(".listing").dataset.file;
  form.elements.message.focus();
});

// In an exercise's list of files, marks the one that is open and those that are edited.
function markFiles() {
  const open = document.querySelector(".panel:target") ?? document.querySelector(".panel.first");
  for (const link of document.querySelectorAll(".files a")) {
    const panel = document.querySelector(link.hash);
    link.ariaCurrent = panel === open ? "true" : null;
    link.classList.toggle("edited", isEdited(panel.querySelector("textarea")));
  }
}
markFiles();
for (const name of ["hashchange", "input"]) addEventListener(name, markFiles);

// A part that holds the keyboard's focus is left alone.
const isIdle = () => !document.hidden && !document.querySelector("[data-renew] :focus-visible");
while (document.querySelector("[data-renew]")) {
  await new Promise((resolve) => setTimeout(resolve, RENEW_MS));
  if (isIdle()) await refresh(location.href, isIdle).catch(() => {}); // The next round asks again.
}
