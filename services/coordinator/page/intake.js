// The three ways to give a photo: the file chooser, a drop and a paste.

import { byId } from "./dom.js";

// Calls `onFiles` with the files given. There are none if a link or text was dropped.
export function acceptFiles(onFiles) {
  const input = byId("file");
  for (const id of ["choose", "choose-another"]) byId(id).onclick = () => input.click();
  input.onchange = () => {
    const files = [...input.files];
    input.value = ""; // Or choosing the same file again would go unnoticed.
    if (files.length > 0) onFiles(files);
  };

  document.addEventListener("paste", (event) => {
    if (event.clipboardData.files.length === 0) return;
    event.preventDefault();
    onFiles([...event.clipboardData.files]);
  });

  // Once shown, the target covers the window, so leaving it is leaving the page.
  const target = byId("drop-target");
  document.addEventListener("dragenter", ({ dataTransfer }) => {
    target.hidden = !dataTransfer.types.some((type) => ["Files", "text/uri-list"].includes(type));
  });
  target.ondragleave = target.onpointermove = () => (target.hidden = true);
  document.addEventListener("dragover", (event) => target.hidden || event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (target.hidden) return;
    event.preventDefault();
    target.hidden = true;
    onFiles([...event.dataTransfer.files]);
  });
}
