// Turns a Mask's runs into an outline.

// Right, down, left and up. Going that way along a cell's edge keeps the cell on the right.
const STEPS = [[1, 0], [0, 1], [-1, 0], [0, -1]];
// The corner of the cell at which each of those edges starts.
const CORNERS = [[0, 0], [1, 0], [1, 1], [0, 1]];

// SVG path data in cells, to be filled even-odd. It joins the middles of the foreground's edges,
// which cuts off the stair steps and leaves the centre of every cell on its own side.
export function outline({ width, height, runs }) {
  const cells = new Uint8Array(width * height);
  let end = 0;
  runs.forEach((run, i) => cells.fill(i % 2, end, (end += run)));
  const inside = (x, y) => x >= 0 && x < width && cells[y * width + x] === 1;
  const walked = new Uint8Array(cells.length); // A bit for each of a cell's edges.
  const isOpen = (x, y, side) => !(walked[y * width + x] & (1 << side));

  function walk(x, y, side) {
    const points = [];
    while (isOpen(x, y, side)) {
      walked[y * width + x] |= 1 << side;
      const [dx, dy] = STEPS[side];
      points.push([x + CORNERS[side][0] + dx / 2, y + CORNERS[side][1] + dy / 2]);
      if (!inside(x + dx, y + dy)) side = (side + 1) % 4;
      else if (!inside(x + dx + dy, y + dy - dx)) [x, y] = [x + dx, y + dy];
      else [x, y, side] = [x + dx + dy, y + dy - dx, (side + 3) % 4];
    }
    return `M${points.join(" ")}Z`;
  }

  // Every loop, round a blob or a hole, has some cell's top edge in it.
  let path = "";
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      if (inside(x, y) && !inside(x, y - 1) && isOpen(x, y, 0)) path += walk(x, y, 0);
    }
  }
  return path;
}
