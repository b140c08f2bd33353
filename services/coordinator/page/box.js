// The user's box: dragged on the photo, moved by the arrow keys, or typed.

import { byId, place } from "./dom.js";

// A press that moves less than this is a click.
const MIN_DRAG_PX = 6;
// An arrow key moves by this share of the image's longer side.
const KEY_STEP = 0.01;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const clamp = (value, low, high) => Math.min(Math.max(Math.round(value), low), high);

export class BoxEditor {
  // In whole pixels, inside the image; or null.
  box = null;
  #size = null;
  #drag = null;
  #onChange;
  #frame = byId("frame");
  #shape = byId("box");
  #fields = byId("box-fields");

  // Calls `onChange` after each edit, which for a drag is at its end.
  constructor(onChange) {
    this.#onChange = onChange;
    this.#frame.onpointerdown = (event) => this.#press(event);
    addEventListener("pointermove", (event) => this.#move(event));
    addEventListener("pointerup", (event) => this.#release(event));
    addEventListener("pointercancel", () => this.#cancel());
    addEventListener("keydown", (event) => event.key === "Escape" && this.#cancel());
    this.#shape.onkeydown = (event) => this.#key(event);
    this.#fields.onchange = () => this.#type();
    byId("toggle-box").onclick = () => this.#toggle();
  }

  // Starts with no box, on an image of `size`. Null turns the editor off.
  reset(size) {
    this.#size = size;
    this.#drag = null;
    this.#frame.classList.toggle("editable", size !== null);
    byId("tools").disabled = size === null;
    this.#show(null);
  }

  #show(box) {
    this.box = box && this.#clipped(box);
    this.#shape.hidden = this.#fields.hidden = !box;
    byId("toggle-box").textContent = box ? "Remove box" : "Draw a box";
    if (!box) return;
    place(this.#shape, this.box, this.#size);
    for (const field of this.#fields.elements) field.value = this.box[field.name];
  }

  #clipped(box) {
    const { width, height } = this.#size;
    const [x, y] = [clamp(box.x, 0, width - 1), clamp(box.y, 0, height - 1)];
    return {
      x,
      y,
      width: clamp(box.width, 1, width - x),
      height: clamp(box.height, 1, height - y),
    };
  }

  #commit(box) {
    this.#show(box);
    this.#onChange();
  }

  #toggle() {
    if (this.box) return this.#commit(null);
    const { width, height } = this.#size;
    this.#commit({ x: width / 4, y: height / 4, width: width / 2, height: height / 2 });
    this.#shape.focus();
  }

  // A field that was left empty keeps its value.
  #type() {
    const box = { ...this.box };
    for (const { name, value } of this.#fields.elements) if (value) box[name] = Number(value);
    this.#commit(box);
  }

  #key(event) {
    if (event.key === "Delete" || event.key === "Backspace") {
      byId("toggle-box").focus();
      return this.#commit(null);
    }
    if (!ARROWS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const step = Math.ceil(KEY_STEP * Math.max(this.#size.width, this.#size.height));
    const [dx, dy] = ARROWS[event.key].map((sign) => sign * step);
    const box = { ...this.box };
    if (event.shiftKey) {
      box.width += dx;
      box.height += dy;
    } else {
      box.x = clamp(box.x + dx, 0, this.#size.width - box.width);
      box.y = clamp(box.y + dy, 0, this.#size.height - box.height);
    }
    this.#commit(box);
  }

  // The point of the image that is nearest to the pointer.
  #pointOf({ clientX, clientY }) {
    const shown = this.#frame.getBoundingClientRect();
    const { width, height } = this.#size;
    return {
      x: clamp(((clientX - shown.x) / shown.width) * width, 0, width),
      y: clamp(((clientY - shown.y) / shown.height) * height, 0, height),
    };
  }

  #press(event) {
    if (!this.#size || !event.isPrimary || event.button !== 0) return;
    // Until there is a box, a finger scrolls the page.
    if (event.pointerType === "touch" && !this.box) return;
    const { corner } = event.target.dataset;
    const anchor = corner
      ? {
          x: this.box.x + (corner.includes("left") ? this.box.width : 0),
          y: this.box.y + (corner.includes("top") ? this.box.height : 0),
        }
      : this.#pointOf(event);
    this.#drag = { press: event, anchor, before: this.box, moved: false };
  }

  #move(event) {
    if (event.pointerId !== this.#drag?.press.pointerId) return;
    const { press, anchor } = this.#drag;
    const distance = Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY);
    this.#drag.moved ||= distance >= MIN_DRAG_PX;
    if (!this.#drag.moved) return;
    this.#frame.setPointerCapture(event.pointerId); // So that the drag does not end in a click.
    const { x, y } = this.#pointOf(event);
    this.#show({
      x: Math.min(x, anchor.x),
      y: Math.min(y, anchor.y),
      width: Math.abs(x - anchor.x),
      height: Math.abs(y - anchor.y),
    });
  }

  #release(event) {
    if (event.pointerId !== this.#drag?.press.pointerId) return;
    const { moved } = this.#drag;
    this.#drag = null;
    if (!moved) return;
    this.#shape.focus({ preventScroll: true });
    this.#onChange();
  }

  #cancel() {
    if (this.#drag) this.#show(this.#drag.before);
    this.#drag = null;
  }
}
