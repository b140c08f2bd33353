// Links the regions on the photo with their bars. Both carry the API's name in `data-region`.

import { byId } from "./dom.js";

const COLOURS = 6; // As many as page.css defines.

// How to show the region `name` of `object`. Parts get letters, since objects have numbers.
export function regionOf(object, name) {
  const index = object.parts.findIndex((part) => part.name === name);
  if (index < 0) return { attributes: { "data-region": name }, letter: "", title: name };
  const attributes = { "data-region": name, "data-colour": index % COLOURS };
  const letter = index < 26 ? String.fromCharCode(65 + index) : String(index + 1);
  return { attributes, letter, title: `Part ${letter}` };
}

// Lights a region in both places while it is pointed at or focused, or its bar is pressed.
export function linkRegions() {
  const workspace = byId("workspace");
  const pinned = () => workspace.querySelector("[aria-pressed=true]");
  const light = (target) => {
    const source = target?.closest("[data-region]") ?? pinned();
    for (const node of workspace.querySelectorAll("[data-region]")) {
      node.classList.toggle("lit", node.dataset.region === source?.dataset.region);
    }
  };
  workspace.addEventListener("pointerover", (event) => light(event.target));
  workspace.addEventListener("focusin", (event) => light(event.target));
  workspace.addEventListener("pointerleave", () => light(null));
  workspace.addEventListener("focusout", () => light(null));

  byId("regions").onclick = (event) => {
    const [before, pressed] = [pinned(), event.target.closest("button")];
    before?.setAttribute("aria-pressed", false);
    if (pressed && pressed !== before) {
      pressed.setAttribute("aria-pressed", true);
      byId("frame").scrollIntoView({ block: "nearest" }); // On a phone, it is a scroll away.
    }
    light(null);
  };
}
