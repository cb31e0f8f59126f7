// "Try a scan": one scan's search, and the errors on the test scans.

import { drawCdf, ramp, worstAreas } from "./errors.js";
import { heatMap } from "./heat.js";
import { Away, Locked, ask, length, levelOf, site, spot } from "./server.js";
import { draw, level, map, showLevel, showSpot } from "./stage.js";
import { $, count, handler, html, percent, remember, remembered, say, short } from "./text.js";

const MOVE_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 160;
const STATUS = { ok: "ok", unfamiliar: "unfamiliar: it fits nowhere well", "no-signal": "no known access point" };
const ACCEPTED = 'Paste one scan: the output of zoomloc scan, iw, nmcli or netsh, or {"readings": {"aa:bb:cc:dd:ee:ff": -61}}.';

let located = [];
// The scan on show: its readings, truth, whole path, belief, answer, and how many windows are drawn.
let shown = null;
// The readings that were pasted last, unless a test scan has been picked since.
let pasted = null;
// The area that is outlined as needing scans.
let area = null;
// Counts requests, so that a late answer never replaces a newer one.
let turn = 0;

const testsHere = () => located.filter((test) => test.level === level());
const isHere = () => shown?.fix.x != null && levelOf(shown.fix) === level();
const hasTruth = () => shown?.truth?.x != null;

export const view = {
  showsAnswers: true,
  legend: [["place", "surveyed place"], ["heat", "where it may be"], ["window", "window"], ["estimate", "estimate, 90% radius"], ["truth", "true position"]],
  marks() {
    const believed = shown?.belief.filter((component) => levelOf(component) === level()) ?? [];
    const colours = $("show-errors").checked && located.length ? ramp(site.summary) : { names: [] };
    const inStep = (step) => testsHere().filter((test) => colours.step(test.error) === step).map(({ x, y }) => [x, y]);
    $("ramp").className = $("show-errors").checked ? "" : "unused";
    return [
      ...(believed.length ? [heatMap(map, believed)] : []),
      ...colours.names.map((_, step) => map.dots(inStep(step), `step${step}`)),
      ...(area?.level === level() ? [map.square([area.x, area.y], area.half, "area")] : []),
      ...searchMarks(),
    ];
  },
  points() {
    const { fix, truth } = shown ?? {};
    const circle = isHere() ? [-fix.radius, fix.radius].map((offset) => [fix.x + offset, fix.y + offset]) : [];
    return [...testsHere(), ...(hasTruth() && (isHere() || truth.level === level()) ? [truth] : [])].map(({ x, y }) => [x, y]).concat(circle);
  },
  tap(_, [px, py]) {
    const gap = ({ x, y }) => Math.hypot(...map.pixel([x, y]).map((value, axis) => value - [px, py][axis]));
    const [nearest] = $("show-errors").checked ? testsHere().filter((test) => gap(test) < 20).sort((a, b) => gap(a) - gap(b)) : [];
    if (nearest) handler("test-problem", () => locateTest(nearest.number))();
  },
};

function searchMarks() {
  if (!shown) return [];
  const { fix, truth, drawn } = shown;
  const marks = isHere() ? fix.windows.slice(0, drawn).map(({ x, y, radius }) => map.square([x, y], radius, "window")) : [];
  if (hasTruth() && truth.level === level()) marks.push(map.dots([[truth.x, truth.y]], "truth"));
  else if (hasTruth() && isHere()) {
    marks.push(map.circle([truth.x, truth.y], 7 / map.scale, "truth"), map.label([truth.x, truth.y], `truly on ${site.levels[truth.level].name}`, "truth"));
  }
  if (isHere() && drawn >= fix.windows.length) {
    if (hasTruth() && truth.level === level()) marks.push(map.line([[fix.x, fix.y], [truth.x, truth.y]], "truth"));
    marks.push(map.circle([fix.x, fix.y], fix.radius, "estimate"), map.dots([[fix.x, fix.y]], "estimate"));
  }
  return marks;
}

function describe() {
  const { fix, truth } = shown;
  const rows = [["Status", STATUS[fix.status]]];
  if (fix.status === "no-signal") rows.push(["Next", "Scan in the surveyed building. Access points are matched by their addresses."]);
  if (fix.room) rows.push(["Room", `${fix.room} (${percent(fix.room_probability)})`]);
  if (fix.room && truth?.room && truth.room !== fix.room) rows.push(["True room", truth.room]);
  if (fix.x !== null) {
    rows.push(["Position", `${fix.x.toFixed(1)}, ${fix.y.toFixed(1)}`], ["Radius", length(fix.radius)]);
    if (fix.lat != null) rows.push(["Lat, lon", `${fix.lat.toFixed(6)}, ${fix.lon.toFixed(6)}`]);
    if (fix.floor_probability !== null) rows.push(["Floor", `${site.levels[levelOf(fix)].name} (${percent(fix.floor_probability)})`]);
    if (hasTruth()) rows.push(["Error", length(Math.hypot(fix.x - truth.x, fix.y - truth.y))]);
    if (hasTruth() && truth.level !== levelOf(fix)) rows.push(["True floor", site.levels[truth.level].name]);
    const { radius, probability } = fix.windows.at(-1);
    const text = `radius ${Number(radius.toPrecision(2))} ${site.unit} after ${count(fix.windows.length - 1, "move")}; holds the device: ${percent(probability)}`;
    $("resolution-text").textContent = $("resolution").ariaValueText = text;
  }
  $("answer").replaceChildren(...rows.flatMap(([name, value]) => [html("dt", name), html("dd", value)]));
}

// Takes away all that belongs to the scan on show, so that none of it is seen beside the next.
function clear(number) {
  [shown, area, $("resolving").hidden, $("test").value] = [null, null, true, number ?? ""];
  ["test-problem", "paste-problem"].forEach((id) => say($(id), ""));
  $("answer").replaceChildren();
  remember("scan", number);
  draw();
  return ++turn;
}

// A scan that is only tried must not be healed from.
const answer = (request) => ask("v1/locate", JSON.stringify({ ...request, sample: false }));

async function locate(mine, readings, truth, floor) {
  const fix = await answer({ readings, belief: true });
  if (mine !== turn) return;
  const search = (shown = { readings, truth, fix, belief: fix.belief, path: fix.windows, drawn: 0 });
  $("resolving").hidden = fix.windows.length < 2;
  Object.assign($("resolution"), { max: fix.windows.length - 1, value: fix.windows.length - 1 });
  describe();
  if (fix.x !== null) showLevel(floor ?? levelOf(fix));
  while (shown === search && search.drawn < search.fix.windows.length) {
    search.drawn += 1;
    draw();
    await new Promise((resolve) => setTimeout(resolve, MOVE_MS));
  }
}

async function resolve() {
  if (!shown) return;
  const [mine, { readings, path }] = [++turn, shown];
  // The radii are rounded, and each is at most 0.6 of the one before.
  const fix = await answer({ readings, resolution: 1.2 * path[$("resolution").value].radius });
  if (mine !== turn) return;
  Object.assign(shown, { fix, drawn: fix.windows.length });
  describe();
  draw();
}

async function locateTest(number, floor) {
  pasted = null;
  const mine = clear(site.tests[number] ? number + 1 : null);
  if (!site.tests[number]) throw new Error(`The test scans have the whole numbers from 1 to ${site.tests.length}.`);
  await locate(mine, (await ask(`page/tests/${number}`)).readings, site.tests[number], floor);
}

async function locatePasted() {
  const [mine, text] = [clear(null), $("scan").value];
  pasted = null;
  if (!text.trim()) throw new Error(ACCEPTED);
  const { readings } = await ask("page/scan", text).catch((error) => {
    if (error instanceof Away || error instanceof Locked) throw error;
    throw new Error(`That cannot be read: ${error.message}.\n${ACCEPTED}`);
  });
  await locate(mine, (pasted = readings));
}

function showErrors() {
  const { summary, unit } = site;
  const figures = [
    located.length && `mean ${short(summary.mean)}, median ${short(summary.median)}, 95% within ${length(summary.p95)}`,
    summary.room_hit !== null && `the room is right for ${percent(summary.room_hit)}`,
    summary.located < summary.scans && `${summary.scans - summary.located} without an answer`,
  ];
  const seen = site.in_training ? ` ${site.in_training} of them were in training, which flatters these figures.` : "";
  $("summary").textContent = `${count(summary.scans, "scan")}: ${figures.filter(Boolean).join("; ")}.${seen}`;
  $("tested-positions").hidden = !located.length;
  if (!located.length) return;
  drawCdf($("cdf"), located.map((test) => test.error), unit);
  $("ramp").replaceChildren(...ramp(summary).names.map((name, step) => html("li", "", {}, [html("i", "", { className: `step${step}` }), name])), html("li", unit));
  $("worst").replaceChildren(...worstAreas(located, summary, 4).map((worst) => {
    const onclick = () => {
      area = worst;
      $("show-errors").checked = true;
      showSpot(worst.level, [worst.x, worst.y], 2.5 * worst.half);
    };
    const text = `${spot(worst)}: error ${length(worst.sum / worst.scans)} (${count(worst.scans, "scan")})`;
    return html("li", "", {}, [html("button", text, { className: "line", onclick })]);
  }));
}

// Takes up a model.
export function load() {
  located = site.tests.map((test, number) => ({ ...test, number })).filter((test) => test.error !== null);
  $("picking").hidden = $("tested").hidden = !site.tests.length;
  $("paste").open ||= !site.tests.length;
  if (site.tests.length) showErrors();
  clear(remembered("scan"));
}

// Locates the scan that was on show. Only when the page `isOpening` does it go to the floor that was shown too.
export function show(isOpening) {
  const [number, floor] = [remembered("scan"), remembered("floor")];
  if (pasted) return handler("paste-problem", () => locate(clear(null), pasted))();
  if (!site.tests.length) return;
  const first = number ? number - 1 : (located[0]?.number ?? 0);
  handler("test-problem", () => locateTest(first, isOpening && number && floor ? Number(floor) : undefined))();
}

$("show-errors").onchange = draw;
$("locate").onclick = handler("paste-problem", locatePasted);
$("picking").onsubmit = $("test").onchange = handler("test-problem", () => locateTest($("test").value - 1));
$("next").onclick = handler("test-problem", () => locateTest(Math.max(0, Math.floor($("test").value)) % site.tests.length));
$("resolution").oninput = handler("test-problem", resolve);
