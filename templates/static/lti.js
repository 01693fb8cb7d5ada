// The pages that an LMS opens: handing the picked exercises back, and telling it that a registration is over.
import "./busy.js";

document.querySelector("form[data-send]")?.submit();
document.querySelector("[data-close]")?.addEventListener("click", () => {
  (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
});
