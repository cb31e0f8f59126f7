// The page's state and controls. Text from a survey goes in by textContent only.

import { drawCdf, ramp, short, worstAreas } from "./errors.js";
import { heatMap } from "./heat.js";
import { FloorMap, roundStep, svg } from "./map.js";

const $ = (id) => document.getElementById(id);
const MOVE_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 160;
const STATUS = { ok: "ok", unfamiliar: "unfamiliar: it fits nowhere well", "no-signal": "no known access point" };

let survey, map, located = [];
// The scan on show: its readings, true position, whole path, belief, answer, and how many windows are drawn.
let shown = null;
// Counts requests, so that a late answer never replaces a newer one.
let turn = 0;

function html(name, text, className = "") {
  return Object.assign(document.createElement(name), { textContent: text, className });
}

async function ask(path, body) {
  const headers = $("token").value ? { Authorization: `Bearer ${$("token").value}` } : {};
  const response = await fetch(path, { method: body === undefined ? "GET" : "POST", headers, body });
  if (response.status === 401) $("unlock").hidden = false;
  const reply = await response.json().catch(() => null);
  if (!response.ok) throw new Error(reply?.error.message ?? `The server answered ${response.status}`);
  return reply;
}

// An event handler that shows what goes wrong.
const handler = (action) => async (event) => {
  event?.preventDefault();
  $("problem").textContent = "";
  await action().catch((error) => ($("problem").textContent = error.message));
};

const percent = (share) => (share < 0.005 ? "under 1%" : share > 0.995 ? "over 99%" : `${Math.round(100 * share)}%`);
const level = () => Number($("level").value);
const levelOf = (fix) => survey.levels.findIndex(({ building, floor }) => building === fix.building && floor === fix.floor);
const testsHere = () => located.filter((test) => test.level === level());

function showLevel(number, also = []) {
  $("level").value = number;
  map.fit([...survey.levels[number].places, ...testsHere().map(({ x, y }) => [x, y]), ...also]);
}

function draw() {
  if (!map) return;
  const believed = shown?.belief.filter((component) => levelOf(component) === level()) ?? [];
  $("belief").replaceChildren(...(believed.length ? [heatMap(map, believed)] : []));
  $("places").replaceChildren(map.dots(survey.levels[level()].places, "place"));
  $("ramp").hidden = !$("show-errors").checked;
  const colours = $("show-errors").checked ? ramp(survey.summary) : { names: [] };
  const inStep = (step) => testsHere().filter((test) => colours.step(test.error) === step).map(({ x, y }) => [x, y]);
  $("errors").replaceChildren(...colours.names.map((_, step) => map.dots(inStep(step), `step${step}`)));
  $("search").replaceChildren(...(shown && levelOf(shown.fix) === level() ? searchMarks() : []));
  const length = roundStep(110 / map.scale);
  $("scale-bar").style.width = `${length * map.scale}px`;
  $("scale-text").textContent = `${length} ${survey.unit}`;
}

function searchMarks() {
  const { fix, truth, drawn } = shown;
  const marks = fix.windows.slice(0, drawn).map(({ x, y, radius }) => {
    const [[left, top], side] = [map.pixel([x - radius, y + radius]), 2 * radius * map.scale];
    return svg("rect", { class: "window", x: left, y: top, width: side, height: side });
  });
  if (truth?.x != null) marks.push(map.dots([[truth.x, truth.y]], "truth"));
  if (fix.x !== null && drawn >= fix.windows.length) {
    const [cx, cy] = map.pixel([fix.x, fix.y]);
    marks.push(svg("circle", { class: "estimate", cx, cy, r: fix.radius * map.scale }));
    if (truth?.x != null) marks.push(svg("path", { class: "miss", d: `M${cx},${cy}L${map.pixel([truth.x, truth.y])}` }));
    marks.push(map.dots([[fix.x, fix.y]], "estimate"));
  }
  return marks;
}

function describe() {
  const { fix, truth } = shown;
  const rows = [["Status", STATUS[fix.status]]];
  if (fix.room) rows.push(["Room", `${fix.room} (${percent(fix.room_probability)})`]);
  if (fix.room && truth?.room && truth.room !== fix.room) rows.push(["True room", truth.room]);
  if (fix.x !== null) {
    rows.push(["Position", `${fix.x.toFixed(1)}, ${fix.y.toFixed(1)}`], ["Radius", `${short(fix.radius)} ${survey.unit}`]);
    if (fix.lat !== undefined) rows.push(["Lat, lon", `${fix.lat.toFixed(6)}, ${fix.lon.toFixed(6)}`]);
    const sure = fix.floor_probability === null ? "" : ` (${percent(fix.floor_probability)})`;
    rows.push(["Floor", survey.levels[levelOf(fix)].name + sure]);
    if (truth?.x != null) rows.push(["Error", short(Math.hypot(fix.x - truth.x, fix.y - truth.y))]);
    if (truth && truth.level !== levelOf(fix)) rows.push(["True floor", survey.levels[truth.level].name]);
    const [{ radius, probability }, moves] = [fix.windows.at(-1), fix.windows.length - 1];
    const text = `radius ${Number(radius.toPrecision(2))} after ${moves} ${moves === 1 ? "move" : "moves"}; holds the device: ${percent(probability)}`;
    $("resolution-text").textContent = $("resolution").ariaValueText = text;
  }
  $("answer").replaceChildren(...rows.flatMap(([name, value]) => [html("dt", name), html("dd", value)]));
}

async function locate(source, truth) {
  const mine = ++turn;
  const { readings } = await source;
  const fix = await ask("v1/locate", JSON.stringify({ readings, belief: true }));
  if (mine !== turn) return;
  const search = (shown = { readings, truth, fix, belief: fix.belief, path: fix.windows, drawn: 0 });
  $("resolving").hidden = fix.windows.length < 2;
  $("resolution").max = fix.windows.length - 1;
  $("resolution").value = fix.windows.length - 1;
  describe();
  if (fix.x === null) return draw();
  const circle = [-fix.radius, fix.radius].map((offset) => [fix.x + offset, fix.y + offset]);
  showLevel(levelOf(fix), truth?.x != null ? [...circle, [truth.x, truth.y]] : circle);
  while (shown === search && search.drawn < search.fix.windows.length) {
    search.drawn += 1;
    draw();
    await new Promise((resolve) => setTimeout(resolve, MOVE_MS));
  }
}

async function resolve() {
  const [mine, { readings, path }] = [++turn, shown];
  const fix = await ask("v1/locate", JSON.stringify({ readings, resolution: path[$("resolution").value].radius }));
  if (mine !== turn) return;
  Object.assign(shown, { fix, drawn: fix.windows.length });
  describe();
  draw();
}

async function locateTest(number) {
  if (!survey.tests[number]) throw new Error(`The test scans are numbered from 1 to ${survey.tests.length}`);
  $("test").value = number + 1;
  await locate(ask(`page/tests/${number}`), survey.tests[number]);
}

function pick([px, py]) {
  const gap = ({ x, y }) => Math.hypot(...map.pixel([x, y]).map((value, axis) => value - [px, py][axis]));
  const [nearest] = $("show-errors").checked ? testsHere().filter((test) => gap(test) < 20).sort((a, b) => gap(a) - gap(b)) : [];
  if (nearest) handler(() => locateTest(nearest.number))();
}

function showErrors() {
  const { summary, unit } = survey;
  const seen = survey.in_training ? ` ${survey.in_training} of them were in training, which flatters these figures.` : "";
  $("summary").textContent = `${summary.located} scans: mean ${short(summary.mean)}, median ${short(summary.median)}, 95% within ${short(summary.p95)}.${seen}`;
  drawCdf($("cdf"), located.map((test) => test.error), unit);
  $("ramp").replaceChildren(...ramp(summary).names.map((name, step) => {
    const item = html("li", name);
    item.prepend(html("i", "", `step${step}`));
    return item;
  }));
  $("worst").replaceChildren(...worstAreas(located, summary, 4).map(({ worst, scans, sum }) => {
    const where = `${survey.levels[worst.level].name}, at ${short(worst.x)}, ${short(worst.y)}`;
    const [item, button] = [html("li", ""), html("button", `${where}: error ${short(sum / scans)} (${scans} ${scans > 1 ? "scans" : "scan"})`)];
    button.onclick = handler(() => {
      $("show-errors").checked = true;
      return locateTest(worst.number);
    });
    item.append(button);
    return item;
  }));
  document.querySelectorAll(".with-tests").forEach((element) => (element.hidden = false));
}

async function open() {
  survey = await ask("page/survey");
  located = survey.tests.map((test, number) => ({ ...test, number })).filter((test) => test.error !== null);
  const places = survey.levels.reduce((count, { places }) => count + places.length, 0);
  const extent = survey.has_positions ? `at ${places.toLocaleString("en")} places` : `in ${survey.rooms} rooms`;
  $("about").textContent = `Method ${survey.method}, trained on ${survey.scans.toLocaleString("en")} scans ${extent}`;
  $("level").replaceChildren(...survey.levels.map(({ name }, number) => new Option(name, number)));
  [$("unlock").hidden, $("main").hidden, $("paste").open] = [true, false, !survey.tests.length];
  [$("stage").hidden, $("picking").hidden] = [!survey.has_positions, !survey.tests.length];
  if (located.length) showErrors();
  if (survey.has_positions) {
    map ??= new FloorMap($("map"), draw, pick);
    showLevel(0);
  }
  if (survey.tests.length) await locateTest(located[0]?.number ?? 0);
}

$("unlock").onsubmit = handler(open);
$("level").onchange = () => showLevel(level());
$("zoom-in").onclick = () => map.zoom(1.5);
$("zoom-out").onclick = () => map.zoom(1 / 1.5);
$("fit").onclick = () => map.fit();
$("show-errors").onchange = draw;
$("locate").onclick = handler(() => locate(ask("page/scan", $("scan").value)));
$("test").onchange = handler(() => locateTest($("test").value - 1));
$("next").onclick = handler(() => locateTest($("test").value % survey.tests.length));
$("resolution").oninput = handler(resolve);
handler(open)();
