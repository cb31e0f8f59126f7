// "Survey": choose a device, tap where it stands or name the room, and see what is covered.

import { svg } from "./map.js";
import { ask, length, levelOf, now, site, spot, token } from "./server.js";
import { draw, level, map, showSpot } from "./stage.js";
import { $, count, fill, handler, html, percent, remember, remembered } from "./text.js";

// Scans that are taken at a place, and in a room.
const SCANS = { place: 5, room: 20 };
// A place covers this many metres around it.
const COVER = 2.5;
const MOST_ADVICE = 5;
const MOST_LISTED = 100;

// The spot that was tapped, until it is recorded at.
let pin = null;
let advice = [];

const places = () => now.visits.filter((visit) => visit.x !== undefined).map((visit) => ({ ...visit, level: Math.max(0, levelOf(visit)) }));
const here = (spots) => spots.filter((own) => own.level === level() && own.x !== undefined);
const at = ({ x, y }) => [x, y];
const going = () => now.visits.find((visit) => visit.wanted !== null && visit.device === $("device").value);

export function takePin() {
  const taken = pin;
  pin = null;
  update();
  return taken;
}

export const view = {
  legend: [["done", "covered"], ["wanted", "scan here next"], ["pin", "tapped"]],
  marks: () => [
    ...here(places()).map((visit) => map.circle(at(visit), COVER, "done")),
    map.dots(here(places()).map(at), "done"),
    ...here(places()).filter((visit) => visit.wanted !== null).map((visit) => map.label(at(visit), `${visit.scans} of ${visit.wanted}`, "done")),
    ...(site.levels.length || pin ? [] : [svg("text", { class: "place", x: "50%", y: "50%", "text-anchor": "middle" }, "No floor plan yet. Rooms need none.")]),
    map.dots(here(advice).map(at), "wanted"),
    map.dots(here(pin ? [pin] : []).map(at), "pin"),
  ],
  points: () => here(places()).map(at),
  tap([x, y]) {
    pin = { level: level(), x: Number(x.toFixed(2)), y: Number(y.toFixed(2)) };
    update();
  },
};

// The middles of the gaps between neighbouring places that no place covers, the widest first.
function gaps(all) {
  const apart = (a, b) => (a.level === b.level ? Math.hypot(a.x - b.x, a.y - b.y) : Infinity);
  const middles = all.flatMap((a) => {
    const near = all.filter((b) => b !== a && apart(a, b) < Infinity).sort((b, c) => apart(a, b) - apart(a, c)).slice(0, 6);
    const middle = (b) => ({ level: a.level, x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
    return near.map(middle).map((own) => ({ ...own, gap: Math.min(...[a, ...near].map((b) => apart(own, b))) }));
  });
  const chosen = [];
  for (const own of middles.filter(({ gap }) => gap > COVER).sort((a, b) => b.gap - a.gap)) {
    if (chosen.length < MOST_ADVICE && chosen.every((other) => apart(own, other) > own.gap)) chosen.push(own);
  }
  return chosen;
}

// Thin places and rooms, then gaps, then where the model was most wrong on held-out scans.
export function advise() {
  const scans = new Map();
  for (const visit of now.visits.filter((own) => own.x === undefined)) scans.set(visit.room, (scans.get(visit.room) ?? 0) + visit.scans);
  const thin = places().filter((visit) => visit.wanted === null && visit.scans < 3);
  advice = [
    ...[...scans].filter(([, number]) => number < SCANS.room).map(([room, number]) => ({ text: `${room}: only ${count(number, "scan")}` })),
    ...(site.model?.by_room ?? []).filter(({ hit }) => hit < 0.9).map(({ room, hit, taken_for }) => ({ text: `${room}: right for ${percent(hit)}, else mostly taken for ${taken_for[0][0]}` })),
    ...thin.map((own) => ({ ...own, text: `${spot(own)}: only ${count(own.scans, "scan")}` })),
    ...gaps(places().slice(-1000)).map((own) => ({ ...own, text: `${spot(own)}: ${length(own.gap)} from any place` })),
    ...(site.model?.worst ?? []).slice(0, 2).map((own) => ({ ...own, text: `Around ${spot(own)}: held-out error ${length(own.error)}` })),
  ].slice(0, MOST_ADVICE + 2);
}

function state() {
  const [visit, device] = [going(), now.devices.find((own) => own.device === $("device").value)];
  if (!device) return "No device is posting scans yet. Connect one, below.";
  const silence = device.silent ? " This device has gone silent." : "";
  if (visit) return `${visit.x === undefined ? "Walk about the room" : "Stand still"}: ${visit.scans} of ${count(visit.wanted, "scan")}.${silence}`;
  if (pin) return `Stand at ${spot(pin)}, and press Record.${silence}`;
  return `Tap the map where the device stands, or name its room.${silence}`;
}

export function update() {
  const chosen = $("device").value || remembered("device");
  if (now.devices.length && !$("device").options.length) $("connecting").open = false;
  fill($("device"), now.devices.map(({ device }) => device).sort(), (name) => new Option(name, name, false, name === chosen));
  fill($("room-names"), [...new Set(now.visits.flatMap(({ room }) => room ?? []))], (name) => new Option(name));
  $("visit-state").textContent = state();
  $("record").disabled = !$("device").value || !(pin || $("room").value.trim());
  [$("stop").hidden, $("unpin").hidden] = [!going(), !pin];

  const show = (own) => () => own.x !== undefined && showSpot(own.level, at(own), 6 * COVER);
  const general = now.visits.length ? "Go on outwards, every three or four metres." : "Anywhere: begin in a corner.";
  fill($("advice"), advice.length ? advice : [{ text: general }], (own) => html("li", "", {}, [html("button", own.text, { className: "line", onclick: show(own) })]));
  const scans = now.visits.reduce((sum, visit) => sum + visit.scans, 0);
  $("covered").textContent = `Recorded: ${count(scans, "scan")} on ${count(now.visits.length, "visit")}`;
  fill($("visits"), now.visits.slice(-MOST_LISTED).reverse(), (visit) => {
    const where = [visit.room, visit.x !== undefined && spot({ ...visit, level: levelOf(visit) })].filter(Boolean).join(", at ");
    const undo = html("button", "Undo", { ariaLabel: `Undo ${where}`, onclick: change(() => ask(`v1/visits/${visit.visit}`, undefined, "DELETE")) });
    return html("li", "", { className: "entry" }, [html("span", `${where}: ${count(visit.scans, "scan")}`), undo]);
  });
  draw();
}

// An event handler for a request that changes the visits.
function change(action) {
  return handler("visit-problem", async () => {
    await action();
    $("model-problem").textContent = "";
    now.visits = (await ask("v1/visits")).visits;
    advise();
    update();
  });
}

$("visit").onsubmit = change(async () => {
  const [room, { building, floor }] = [$("room").value, site.levels[pin?.level] ?? {}];
  const where = pin ? { x: pin.x, y: pin.y, building, floor, scans: SCANS.place } : { scans: SCANS.room };
  await ask("v1/visits", JSON.stringify({ device: $("device").value, room, ...where }));
  // A name that stayed would be given to the next place too, which may be in another room.
  [pin, $("room").value] = [null, ""];
});
$("stop").onclick = change(() => ask(`v1/visits/${going().visit}/end`, ""));
$("unpin").onclick = takePin;
$("room").oninput = update;
$("device").onchange = () => {
  remember("device", $("device").value);
  update();
};

export function load() {
  const [address, hasToken] = [new URL(".", location).href.replace(/\/$/, ""), Boolean(token.get())];
  $("command").textContent = `${hasToken ? "ZOOMLOC_TOKEN=… " : ""}zoomloc scan --every 3 --post ${address} --device laptop`;
  const family = hasToken ? "the token as the family's name" : "any family's name";
  const reach = hasToken ? "" : " Other machines reach it only with --listen and a token.";
  $("find3").textContent = `On Android or an ESP32, give find3's scanner the server ${address}, and ${family}.${reach}`;
  $("connecting").open ||= !now.devices.length && !now.visits.length;
  advise();
}
