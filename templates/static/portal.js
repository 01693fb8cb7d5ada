// Every page works without this script. It shows local times, keeps the form from sending too much or
// a stale file, and brings in a report without a reload.
"use strict";

function showLocalTimes() {
  for (const time of document.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
    time.title = time.dateTime;
  }
}

function guardSize(form) {
  form.addEventListener("submit", (event) => {
    const limit = Number(form.dataset.maxBytes);
    const file = form.elements.file.files[0];
    if ((file ?? new Blob([form.elements.source.value])).size <= limit) return;
    event.preventDefault();
    form.elements.file.value = "";
    const problem = form.querySelector(".problem");
    problem.textContent =
      `Not submitted. The ${file ? "file" : "text"} is over the limit of ${limit / 1024} KiB. ` +
      "Send only the CUDA source, without data.";
    problem.hidden = false;
    problem.scrollIntoView({ block: "nearest" });
  });
}

// A chosen file wins over the text, so whoever goes on to edit the text must not be left with one.
function dropFileOnEdit(form) {
  form.elements.source.addEventListener("input", () => (form.elements.file.value = ""));
}

async function refreshed(result) {
  const answer = await fetch(result.dataset.poll);
  // Being redirected means that the sign-in has ended, and the page itself leads to a new one.
  if (answer.redirected) location.reload();
  if (!answer.ok || (await answer.json()).state === result.dataset.state) return result;
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const fresh = page.getElementById("result");
  if (!fresh) return result;
  result.replaceWith(fresh);
  document.getElementById("announcer").textContent = document.getElementById("headline").textContent;
  return fresh;
}

async function watch(result) {
  // Slows down as the wait grows: a long queue is when the server can least afford the asking.
  for (let pause = 400; result.dataset.state !== "done"; pause = Math.min(pause * 1.2, 5000)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    result = await refreshed(result).catch(() => result);
  }
}

showLocalTimes();
document.querySelectorAll("form[data-max-bytes]").forEach(guardSize);
document.querySelectorAll("form[data-max-bytes]").forEach(dropFileOnEdit);
document.querySelectorAll("#result").forEach(watch);
