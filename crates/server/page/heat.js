// A belief as a heat map: the density of its Gaussians over the part of the floor that is in view.

import { svg } from "./map.js";

// The side of a cell, in pixels.
const CELL = 4;

export function heatMap(map, components) {
  const [columns, rows] = map.middle.map((half) => Math.max(1, Math.ceil((2 * half) / CELL)));
  const density = new Float64Array(columns * rows);
  for (const { x, y, deviation, probability } of components) {
    // Never narrower than a cell, or it would fall between them.
    const width = Math.hypot((deviation * map.scale) / CELL, 0.5);
    const along = (pixel, length) => Array.from({ length }, (_, cell) => Math.exp(-0.5 * ((cell + 0.5 - pixel / CELL) / width) ** 2) / width);
    const [px, py] = map.pixel([x, y]);
    const across = along(px, columns);
    along(py, rows).forEach((share, row) => {
      if (share > 1e-9) across.forEach((weight, column) => (density[row * columns + column] += probability * share * weight));
    });
  }
  const peak = density.reduce((most, value) => Math.max(most, value), 0);
  const image = new ImageData(columns, rows);
  // A belief that lies out of view leaves only rounding, which is not to be scaled up.
  if (density.reduce((sum, value) => sum + value, 0) > 1e-4) {
    density.forEach((value, cell) => {
      const heat = Math.sqrt(value / peak);
      image.data.set([250, 215 - 105 * heat, 90 - 70 * heat, 220 * heat], 4 * cell);
    });
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return svg("image", { class: "heat", href: canvas.toDataURL(), width: columns * CELL, height: rows * CELL });
}
