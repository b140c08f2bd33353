// Shows the photo. The browser's own decoding stands in only until the server's preview comes:
// browsers lack some formats, and may rotate a file otherwise than the server did.

import { byId } from "./dom.js";

const picture = byId("picture");

picture.onload = () => {
  byId("frame").style.setProperty("--ratio", picture.naturalWidth / picture.naturalHeight);
  byId("frame").hidden = false;
};

function show(url) {
  URL.revokeObjectURL(picture.src);
  picture.src = url;
}

// `others` counts the files that came with this one.
export function showFile(file, others) {
  byId("frame").hidden = true;
  byId("file-name").textContent = byId("file-name").title = file.name;
  byId("file-note").textContent = others > 0 ? `Only the first of ${others + 1} files` : "";
  byId("file-size").textContent = "";
  show(URL.createObjectURL(file));
}

// `size` is the image's own, and `jpeg` is in base64.
export function showPreview(jpeg, size) {
  byId("file-size").textContent = `${size.width} × ${size.height}`;
  show(`data:image/jpeg;base64,${jpeg}`);
}
