// Every page works without scripts. This adds the reader's own time, and brings in a report without a reload.
import { addLocalTimes, watch } from "./live.js";

addLocalTimes();
watch();
document.getElementById("secret")?.select();
