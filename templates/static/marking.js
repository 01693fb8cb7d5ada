// Keys for marking quickly, and each line's points as they stand.

const sheet = document.getElementById("sheet");
const ticks = [...sheet.querySelectorAll("[data-off]")].slice(0, 9);

function showPoints() {
  for (const line of sheet.querySelectorAll("[data-points]")) {
    const ticked = [...line.querySelectorAll("[data-off]:checked")].map((tick) => tick.dataset.off);
    const typed = [...line.querySelectorAll("[type=number]")].map((field) => field.value);
    const off = [...ticked, ...typed].reduce((sum, each) => sum + Number(each), 0);
    line.querySelector("output").value = Math.max(0, Math.round((line.dataset.points - off) * 100) / 100);
  }
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isTyping = target.matches("textarea, input:not([type=checkbox])");
  const isCommand = event.ctrlKey || event.metaKey;
  if (event.repeat) return; // A key that is held down must not save the next submission unread.
  if (key === "Enter" && isCommand) sheet.requestSubmit(document.getElementById("save-and-next"));
  else if (key === "Escape" && isTyping) target.blur();
  else if (isTyping || isCommand || event.altKey) return;
  else if (/^[1-9]$/.test(key)) ticks[key - 1]?.click();
  else if (key.toLowerCase() === "c") sheet.querySelector("textarea")?.focus();
  else return;
  event.preventDefault();
});

// The second click of a double click may land on the next submission's page, and would save that unread.
sheet.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && event.preventDefault());

ticks.forEach((tick, index) => {
  tick.setAttribute("aria-keyshortcuts", index + 1);
  tick.parentElement.append(Object.assign(document.createElement("kbd"), { textContent: index + 1, ariaHidden: "true" }));
});
document.getElementById("keys").hidden = false;
sheet.addEventListener("input", showPoints);
showPoints();
