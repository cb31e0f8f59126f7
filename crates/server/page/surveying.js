// "Survey": choose a device, tap where it stands or name the room, and see what is covered.

import { send } from "./editing.js";
import { svg } from "./map.js";
import { length, levelOf, now, site, spot, token } from "./server.js";
import { draw, isOnPlan, level, map, showSpot } from "./stage.js";
import { $, count, fill, handler, html, percent, remember, remembered, say } from "./text.js";

// Scans that are taken at a place, and in a room.
const SCANS = { place: 5, room: 20 };
// Packets give a scan a second, and each is much like the one before.
const SECONDS = { place: 15, room: 90 };
// A place covers this many metres around it.
const COVER = 2.5;
const MOST_ADVICE = 5;
const PASSED_OVER = {
  cached: " Its scanner gives the same scan again, from its cache, and those do not count. Android scans about once in 30 seconds, unless scan throttling is switched off.",
  early: " Its last scan is from before you pressed Record, and does not count.",
};

// The spot that was tapped, until it is recorded at. It names its floor, and says where that lay.
let pin = null;
// The device that records. It stays the same while it is away.
let chosen = remembered("device");
let advice = [];

const places = () => now.visits.filter((visit) => visit.x !== undefined).map((visit) => ({ ...visit, level: Math.max(0, levelOf(visit)) }));
const here = (spots) => spots.filter((place) => place.level === level() && place.x !== undefined);
const at = ({ x, y }) => [x, y];
const isChosen = ({ device }) => device.toLowerCase() === chosen?.toLowerCase();
const isFollowed = () => now.receivers.followed.some(({ name }) => isChosen({ device: name }));
const going = () => now.visits.find((visit) => visit.wanted !== null && isChosen(visit));
const placement = (number) => JSON.stringify([site.levels[number]?.name, site.levels[number]?.plan?.world]);

// A tap is void once its floor has been moved or removed.
export function tapped() {
  return pin && placement(levelOf(pin)) === pin.placement ? { ...pin, level: Math.max(0, levelOf(pin)) } : null;
}

export function clearPin() {
  pin = null;
  update();
}

function choose(name) {
  remember("device", (chosen = name));
}

export function forgetChoice(device) {
  if (isChosen({ device })) choose(null);
}

const anchors = () => site.surroundings.anchors.map((anchor, number) => ({ ...anchor, number, level: Math.max(0, site.levels.findIndex(({ floor }) => floor === anchor.floor)) }));

export const view = {
  legend: [["done", "covered"], ["wanted", "scan here next"], ["pin", "tapped"], ["anchor", "anchor"]],
  marks: () => [
    ...here(places()).map((visit) => map.circle(at(visit), COVER, "done")),
    map.dots(here(places()).map(at), "done"),
    ...here(places()).filter((visit) => visit.wanted !== null).map((visit) => map.label(at(visit), `${visit.scans} of ${visit.wanted}`, "done")),
    ...(site.levels.length || pin ? [] : [svg("text", { class: "place", x: "50%", y: "50%", "text-anchor": "middle" }, "No floor plan yet. Rooms need none.")]),
    map.dots(here(advice).map(at), "wanted"),
    map.dots(here(anchors()).map(at), "anchor"),
    ...here(anchors()).map((anchor) => map.label(at(anchor), `${anchor.number + 1}`, "anchor")),
    map.dots(here(tapped() ? [tapped()] : []).map(at), "pin"),
  ],
  points: () => here(places()).map(at),
  tap([x, y]) {
    const { building, floor, is_surveyed_here, model_plan } = site.levels[level()] ?? {};
    const isGone = site.model?.fits === false && model_plan && !is_surveyed_here;
    const fault = isGone ? "Only the model still has this floor. Choose another, or add a plan." : isOnPlan([x, y]) ? "" : "That tap lies outside the plan.";
    say($("visit-problem"), fault);
    pin = fault ? null : { building, floor, placement: placement(level()), x: Number(x.toFixed(2)), y: Number(y.toFixed(2)) };
    update();
  },
};

// The middles of the gaps between neighbouring places that no place covers, the widest first.
function gaps(all) {
  const apart = (a, b) => (a.level === b.level ? Math.hypot(a.x - b.x, a.y - b.y) : Infinity);
  const middles = all.flatMap((a) => {
    const near = all.filter((b) => b !== a && apart(a, b) < Infinity).sort((b, c) => apart(a, b) - apart(a, c)).slice(0, 6);
    const middle = (b) => ({ level: a.level, x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
    return near.map(middle).map((point) => ({ ...point, gap: Math.min(...[a, ...near].map((b) => apart(point, b))) }));
  });
  const widest = [];
  for (const point of middles.filter(({ gap }) => gap > COVER).sort((a, b) => b.gap - a.gap)) {
    if (widest.length < MOST_ADVICE && widest.every((other) => apart(point, other) > point.gap)) widest.push(point);
  }
  return widest;
}

// Thin places and rooms, then gaps, then where the model was most wrong on held-out scans.
export function advise() {
  const scans = new Map();
  for (const visit of now.visits.filter((other) => other.x === undefined)) scans.set(visit.room, (scans.get(visit.room) ?? 0) + visit.scans);
  const thin = places().filter((visit) => visit.wanted === null && visit.scans < 3);
  advice = [
    ...[...scans].filter(([, number]) => number < SCANS.room).map(([room, number]) => ({ text: `${room}: only ${count(number, "scan")}` })),
    ...(site.model?.by_room ?? []).filter(({ hit }) => hit < 0.9).map(({ room, hit, taken_for }) => ({ text: `${room}: right for ${percent(hit)}, else mostly taken for ${taken_for[0][0]}` })),
    ...thin.map((place) => ({ ...place, text: `${spot(place)}: only ${count(place.scans, "scan")}` })),
    ...gaps(places().slice(-1000)).map((place) => ({ ...place, text: `${spot(place)}: ${length(place.gap)} from any place` })),
    ...(site.model?.fits ? site.model.worst : []).slice(0, 2).map((place) => ({ ...place, text: `Around ${spot(place)}: held-out error ${length(place.error)}` })),
  ].slice(0, MOST_ADVICE + 2);
}

function state() {
  const [visit, device] = [going(), now.devices.find(isChosen)];
  if (!chosen) return now.devices.length ? "Choose the device that you carry." : now.receivers.receivers.length ? "Choose your device under “Follow a device”, below." : "No device is posting scans yet. Connect one, below.";
  const trouble = !device ? " This device is not posting scans." : device.silent ? " This device has gone silent." : (PASSED_OVER[visit?.passed_over] ?? "");
  if (visit) return `${visit.x === undefined ? "Walk about the room" : "Stand still"}: ${visit.scans} of ${count(visit.wanted, "scan")}.${trouble}`;
  if (tapped()) return `Stand at ${spot(tapped())}, and press Record.${trouble}`;
  return `Tap the map where the device stands, or name its room.${trouble}`;
}

export function update() {
  // Among several, a guess would store one device's scans under another's place.
  if (!chosen && now.devices.length === 1) {
    choose(now.devices[0].device);
    $("connecting").open = false;
  }
  const names = [chosen ?? "", ...now.devices.filter((device) => !isChosen(device)).map(({ device }) => device)].sort();
  fill($("device"), names, (name) => new Option(name));
  $("device").value = chosen ?? "";
  fill($("room-names"), [...new Set(now.visits.flatMap(({ room }) => room ?? []))], (name) => new Option(name));
  $("visit-state").textContent = state();
  $("record").disabled = !chosen || !(tapped() || $("room").value.trim());
  $("stop").hidden = !going();
  $("unpin").hidden = !tapped();

  const show = (advised) => () => advised.x !== undefined && showSpot(advised.level, at(advised), 6 * COVER);
  const general = now.visits.length ? "Go on outwards, every three or four metres." : "Anywhere: begin in a corner.";
  fill($("advice"), advice.length ? advice : [{ text: general }], (own) => html("li", "", {}, [html("button", own.text, { className: "line", onclick: show(own) })]));
  draw();
}

$("visit").onsubmit = handler("visit-problem", async () => {
  const { x, y, building, floor } = tapped() ?? {};
  await send("v1/visits", JSON.stringify({ device: chosen, room: $("room").value, x, y, building, floor, scans: (isFollowed() ? SECONDS : SCANS)[tapped() ? "place" : "room"] }));
  // A name that stayed would be given to the next place too, which may be in another room.
  $("room").value = "";
  clearPin();
});
$("stop").onclick = handler("visit-problem", () => send(`v1/visits/${going().visit}/end`, ""));
$("unpin").onclick = clearPin;
$("room").oninput = update;
$("device").onchange = () => {
  choose($("device").value || null);
  update();
};

export function load() {
  const [address, hasToken] = [new URL(".", location).href.replace(/\/$/, ""), Boolean(token.get())];
  $("command").textContent = `${hasToken ? "ZOOMLOC_TOKEN=… " : ""}zoomloc scan --every 3 --post ${address} --device laptop`;
  const family = hasToken ? "the token as the family's name" : "any family's name";
  const reach = hasToken ? "" : " Other machines reach it only with --listen and a token.";
  $("find3").textContent = `On Android or an ESP32, give find3's scanner the server ${address}, and ${family}.${reach}`;
  $("connecting").open ||= !now.devices.length && !now.visits.length && !site.levels.length && !now.receivers.receivers.length;
}
