// What the test scans say: the CDF of their errors, and where the errors are large.

import { roundStep, svg } from "./map.js";
import { short } from "./text.js";

export function drawCdf(element, errors, unit) {
  const sorted = errors.toSorted((a, b) => a - b);
  const limit = sorted[Math.floor(0.98 * sorted.length)] || 1;
  const [x, y] = [(error) => 36 + 276 * error / limit, (share) => 118 - 110 * share];
  const parts = [svg("text", { x: 174, y: 146, "text-anchor": "middle" }, `error (${unit})`)];
  for (const share of [0, 0.5, 1]) {
    parts.push(svg("path", { class: "grid", d: `M36,${y(share)}H312` }));
    parts.push(svg("text", { x: 31, y: y(share) + 3, "text-anchor": "end" }, `${100 * share}%`));
  }
  const step = roundStep(limit / 3);
  for (let tick = 0; tick * step <= limit; tick++) {
    parts.push(svg("path", { class: "grid", d: `M${x(tick * step)},8V118` }));
    parts.push(svg("text", { x: x(tick * step), y: 131, "text-anchor": "middle" }, Number((tick * step).toPrecision(3))));
  }
  const steps = sorted.filter((error) => error <= limit).map((error, i) => `H${x(error).toFixed(1)}V${y((i + 1) / sorted.length).toFixed(1)}`);
  element.replaceChildren(...parts, svg("path", { class: "window", d: `M36,118${steps.join("")}` }));
}

// The classes that the map colours errors by.
export function ramp({ median, p75, p95 }) {
  const limits = [median, p75, p95];
  return {
    step: (error) => limits.filter((limit) => error > limit).length,
    names: [...limits.map((limit) => `up to ${short(limit)}`), `over ${short(p95)}`],
  };
}

// The squares in which the errors exceed the median by most in all. A cluster of poor answers counts for more than one
// stray. Each is given by half its side, and by its worst scan, since its own middle may lie where nobody can stand.
export function worstAreas(tests, { median, p95 }, count) {
  const squares = Map.groupBy(tests, ({ level, x, y }) => [level, Math.floor(x / p95), Math.floor(y / p95)].join());
  const areas = [...squares.values()].map((all) => {
    const total = (of) => all.reduce((sum, { error }) => sum + of(error), 0);
    const { level, x, y } = all.reduce((worst, test) => (test.error > worst.error ? test : worst));
    return { level, x, y, half: p95 / 2, scans: all.length, sum: total((error) => error), excess: total((error) => Math.min(error, 2 * p95) - median) };
  });
  return areas.filter((area) => area.excess > 0).sort((a, b) => b.excess - a.excess).slice(0, count);
}
