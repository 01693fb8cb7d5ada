// The files of a chosen or dropped folder that are worth uploading, each as its `path` and its `file`.
import { form } from "./files.js";

const wanted = new RegExp(form.dataset.wanted, "i");
const isPassedOver = (name) => /^\.|^(CMakeFiles|node_modules|site-packages|_deps|__MACOSX)$/.test(name);

export function inFolder(files) {
  return [...files]
    .map((file) => ({ path: file.webkitRelativePath, file }))
    .filter(({ path, file }) => wanted.test(file.name) && !path.split("/").slice(1).some(isPassedOver));
}

// A drop's items can be asked for only during its event.
export async function dropped({ items }) {
  const parts = [...items].filter(({ kind }) => kind === "file").map((item) => {
    const entry = item.webkitGetAsEntry(), file = item.getAsFile();
    return entry?.isDirectory ? walk(entry) : [{ path: file.name, file }];
  });
  return (await Promise.all(parts)).flat();
}

async function walk(folder) {
  const found = [], reader = folder.createReader();
  // Each call gives only the next few entries.
  for (let entries; (entries = await new Promise((...outcomes) => reader.readEntries(...outcomes))).length; ) {
    for (const entry of entries.filter(({ name }) => !isPassedOver(name))) {
      if (entry.isDirectory) found.push(...(await walk(entry)));
      else if (wanted.test(entry.name)) {
        found.push({ path: entry.fullPath.slice(1), file: await new Promise((...outcomes) => entry.file(...outcomes)) });
      }
    }
  }
  return found;
}
