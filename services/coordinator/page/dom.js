// Makes and places elements. Strings become text nodes, so nothing is ever parsed as markup.

export const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

// Lays `node` over `box`, which is in pixels of an image of `size` that fills the node's parent.
export function place(node, box, size) {
  node.style.left = `${(100 * box.x) / size.width}%`;
  node.style.top = `${(100 * box.y) / size.height}%`;
  node.style.width = `${(100 * box.width) / size.width}%`;
  node.style.height = `${(100 * box.height) / size.height}%`;
  return node;
}

// Tells a screen reader.
export function announce(text) {
  byId("announcement").textContent = text;
}
