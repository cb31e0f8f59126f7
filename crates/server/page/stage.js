// The map with its floor, plan and scale. A view draws on it, says what to fit, and takes its taps.

import { FloorMap, roundStep } from "./map.js";
import { request, site } from "./server.js";
import { $, fill, html, remember, remembered } from "./text.js";

// A floor with nothing on it yet is shown this many metres wide.
const EMPTY = [[0, 0], [20, 15]];

// Each has `marks()`, `points()`, `legend` and perhaps `tap(point, pixel)`, and a `plan` in the place of the floor's. One
// that `showsAnswers` is drawn on the plan that the model was trained with.
let view = { marks: () => [], points: () => [], legend: [] };
const pictures = new Map();
// The floor that was last fitted into view, and where its plan lay.
let placement = null;

export const map = new FloorMap($("map"), { draw, fit, tap: (point, pixel) => view.tap?.(point, pixel) });
export const level = () => Math.max(0, $("level").selectedIndex);

export const shownView = () => view;

// A plan's picture needs the token, so it cannot be named by its path.
function planHere() {
  const { plan: ofSite, model_plan } = site.levels[level()] ?? {};
  const plan = view.showsAnswers && site.model?.fits === false ? model_plan : (ofSite ?? model_plan);
  if (plan && !pictures.has(plan.key)) {
    pictures.set(plan.key, null);
    request(`page/plans/${plan.key}`).then((reply) => reply.blob()).then(
      (picture) => pictures.set(plan.key, URL.createObjectURL(picture)) && draw(),
      () => pictures.delete(plan.key),
    );
  }
  return view.plan ?? (plan && { ...plan, url: pictures.get(plan.key) });
}

// The point at so many pixels from a plan's left and top edges.
function onPlan({ world: [a, d, b, e, x, y] }, column, row) {
  return [x + a * (column - 0.5) + b * (row - 0.5), y + d * (column - 0.5) + e * (row - 0.5)];
}

const placementHere = () => JSON.stringify([$("level").value, planHere()?.world]);

// Whether a point lies on the plan that is shown, or there is none.
export function isOnPlan([x, y]) {
  const plan = planHere();
  if (!plan) return true;
  const [a, d, b, e, left, top] = plan.world;
  const pixel = [e * (x - left) - b * (y - top), a * (y - top) - d * (x - left)].map((part) => part / (a * e - b * d) + 0.5);
  return pixel.every((value, axis) => value >= 0 && value <= plan.size[axis]);
}

const places = () => (view.plan || (site.model?.fits === false && !view.showsAnswers) ? [] : (site.levels[level()]?.places ?? []));

export function draw() {
  const plan = planHere();
  $("plan").style.display = plan?.url ? "" : "none";
  if (plan?.url) {
    const [[x, y], right, below] = [[0, 0], [1, 0], [0, 1]].map((pixel) => map.pixel(onPlan(plan, ...pixel)));
    const transform = `matrix(${[right[0] - x, right[1] - y, below[0] - x, below[1] - y, x, y]})`;
    for (const [key, value] of Object.entries({ href: plan.url, width: plan.size[0], height: plan.size[1], transform })) {
      if ($("plan").getAttribute(key) !== String(value)) $("plan").setAttribute(key, value);
    }
  }
  $("places").replaceChildren(map.dots(places(), "place"));
  $("marks").replaceChildren(...view.marks());
  const length = roundStep(110 / map.scale);
  $("scale").hidden = Boolean(view.plan);
  $("scale-bar").style.width = `${length * map.scale}px`;
  $("scale-text").textContent = `${length} ${length === 1 ? site.unit.replace(/s$/, "") : site.unit}`;
}

// Shows the floor's places and all that the view has on it; or, while a site is surveyed, its whole plan.
export function fit() {
  placement = placementHere();
  const [plan, marked] = [planHere(), [...places(), ...view.points()]];
  const corners = [[0, 0], [1, 0], [0, 1], [1, 1]].map(([u, v]) => plan && onPlan(plan, u * plan.size[0], v * plan.size[1]));
  const more = plan ? (site.is_site || !marked.length ? corners : []) : places().length ? [] : EMPTY;
  map.show([...marked, ...more]);
}

export function showLevel(number) {
  $("level").selectedIndex = Math.max(0, Math.min(number, site.levels.length - 1));
  remember("floor", level());
  fit();
  $("stage").dispatchEvent(new Event("floor"));
}

// Brings a square of a floor into view, on a phone too.
export function showSpot(number, [x, y], half) {
  showLevel(number);
  map.show([[x - half, y - half], [x + half, y + half]]);
  $("stage").scrollIntoView({ block: "nearest" });
}

export function setView(next) {
  view = next;
  fill($("legend"), view.legend, ([kind, name]) => html("li", "", {}, [html("i", "", { className: kind }), name]));
  fit();
}

// Takes up the site's floors, and stays on the one that is shown.
export function loadLevels() {
  const names = site.levels.map(({ name }) => name);
  const isFirst = !$("level").options.length;
  const shown = isFirst ? Math.min(Number(remembered("floor")) || 0, names.length - 1) : names.indexOf($("level").value);
  const keys = site.levels.flatMap(({ plan, model_plan }) => [plan?.key, model_plan?.key]);
  for (const [key, url] of pictures) {
    if (!keys.includes(key) && pictures.delete(key) && url) URL.revokeObjectURL(url);
  }
  fill($("level"), names, (name) => new Option(name));
  $("level").hidden = names.length < 2;
  $("level").selectedIndex = Math.max(0, shown);
  // A plan that has been scaled or moved would lie out of view.
  if (placement === placementHere()) draw();
  else fit();
}

$("level").onchange = () => showLevel(level());
$("zoom-in").onclick = () => map.zoom(1.5);
$("zoom-out").onclick = () => map.zoom(1 / 1.5);
$("fit").onclick = fit;
