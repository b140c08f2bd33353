// Draws over the photo: every object's box, and the chosen object's mask and parts.

import { byId, html, place, svg } from "./dom.js";
import { outline } from "./mask.js";
import { regionOf } from "./regions.js";

// The view is the whole image, in the mask's cells, so that a veil can cover all the background.
function maskLayer(object, size) {
  const { mask } = object;
  const [across, down] = [mask.width / mask.box.width, mask.height / mask.box.height];
  const [x, y] = [-mask.box.x * across, -mask.box.y * down];
  const [width, height] = [size.width * across, size.height * down];
  const shape = outline(mask);
  return svg(
    "svg",
    { viewBox: [x, y, width, height].join(" "), preserveAspectRatio: "none" },
    svg("path", { class: "veil", d: `M${x},${y}h${width}v${height}H${x}Z${shape}` }),
    svg("path", { class: "mask", d: shape, ...regionOf(object, "foreground").attributes }),
  );
}

function partLayer(object, { name, box }, size) {
  const { attributes, letter } = regionOf(object, name);
  // A part may start outside the image, but its tag must not.
  const tag = html("span", { class: "tag" }, letter);
  tag.style.left = `${(100 * Math.max(0, -box.x)) / box.width}%`;
  tag.style.top = `${(100 * Math.max(0, -box.y)) / box.height}%`;
  return place(html("div", { class: "part", ...attributes }, tag), box, size);
}

// `size` is the image's. Clicking an object's box calls `onChoose` with its index.
export function showOverlay(objects, chosen, size, onChoose) {
  const boxes = objects.flatMap(({ box, box_source }, index) => {
    if (box_source !== "BOX_SOURCE_FOUND") return [];
    const node = html("div", { class: index === chosen ? "object chosen" : "object" });
    if (objects.length > 1) node.append(html("span", { class: "tag" }, index + 1));
    node.onclick = () => onChoose(index);
    return [place(node, box, size)];
  });
  const object = objects[chosen];
  const parts = object.parts.map((part) => partLayer(object, part, size));
  byId("overlay").replaceChildren(maskLayer(object, size), ...parts, ...boxes);
}

export function clearOverlay() {
  byId("overlay").replaceChildren();
}
