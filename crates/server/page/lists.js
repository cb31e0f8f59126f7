// The lists from which visits, rooms, devices and transmitters are corrected.

import { question, taps } from "./asking.js";
import { edit, editing, entry, send } from "./editing.js";
import { ask, levelOf, now, site, spot } from "./server.js";
import { forgetChoice } from "./surveying.js";
import { $, count, fill, html } from "./text.js";

// Lines that a list shows at first, and then each time that it is asked for more.
const PAGE = 50;

let visitsShown = PAGE;
let transmitters = [];

const scansOf = (visits) => count(visits.reduce((sum, visit) => sum + visit.scans, 0), "scan");
const matches = (text, filter) => $(filter).value.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));
const where = (visit) => [visit.room, visit.x !== undefined && spot({ ...visit, level: levelOf(visit) })].filter(Boolean).join(", at ");

async function move({ visit, x, y, building, floor }) {
  const floors = site.levels.filter((known) => known.is_surveyed_here || known.places.length);
  const from = floors.findIndex((known) => levelOf(known) === levelOf({ building, floor }));
  // Its own floor comes first.
  floors.unshift(...floors.splice(Math.max(0, from), 1));
  const to = floors[floors.length > 1 ? await question("On which floor was it?", { choices: floors.map(({ name }) => name) }) : 0];
  const [point] = await taps(["Tap where the device really stood."], { level: levelOf(to), marked: [[x, y]] });
  await edit({ edit: "move-visit", visit, x: Number(point[0].toFixed(2)), y: Number(point[1].toFixed(2)), building: to.building, floor: to.floor });
}

function visitEntry(visit) {
  const Room = async () => edit({ edit: "name-visit", visit: visit.visit, room: await question("In which room was this visit?", { value: visit.room ?? "" }) });
  const Delete = () => edit({ edit: "remove-visit", visit: visit.visit });
  const actions = visit.x === undefined ? { Room, Delete } : { Move: () => move(visit), Room, Delete };
  return entry(visit.text, `${count(visit.scans, "scan")} by ${visit.device}`, actions);
}

function roomEntry([room, detail]) {
  const Rename = async () => edit({ edit: "rename-room", room, to: await question(`What is ${room} to be called? The name of another room merges the two.`, { value: room }) });
  const Delete = async () => {
    await question(`Delete ${room}? Tapped places in it stay, without its name. Undo brings it back.`, { choices: ["Delete"] });
    await edit({ edit: "remove-room", room });
  };
  return entry(room, detail, { Rename, Delete });
}

function deviceEntry([device, visits, scans]) {
  const Forget = async () => {
    const choices = visits ? ["Keep its scans", `Delete its ${scans}`] : ["Forget"];
    const withScans = await question(`Forget ${device}? It appears again if it goes on posting.`, { choices });
    forgetChoice(device);
    await send(`v1/devices/${encodeURIComponent(device)}?scans=${Boolean(withScans)}`, undefined, "DELETE");
  };
  return entry(device, `${scans} on ${count(visits, "visit")}`, { Forget });
}

function transmitterEntry({ name, scans, strongest, isOut }) {
  const action = { [isOut ? "Take back" : "Leave out"]: () => edit({ edit: isOut ? "take-back" : "leave-out", transmitter: name }) };
  const heard = scans && `in ${count(scans, "scan")}, at up to ${strongest} dBm`;
  return entry(name, [isOut && "left out", heard].filter(Boolean).join("; "), action);
}

function fillOrSay(list, items, render, none) {
  fill($(list), items.length ? items : [null], (item) => (item ? render(item) : html("li", "", {}, [html("p", none)])));
}

export function update() {
  $("covered").textContent = `Recorded: ${scansOf(now.visits)} on ${count(now.visits.length, "visit")}`;
  const visits = now.visits.map((visit) => ({ ...visit, text: where(visit) })).filter(({ text, device }) => matches(`${text} ${device}`, "visit-filter"));
  fill($("visits"), visits.slice(-visitsShown).reverse(), visitEntry);
  $("older").hidden = visits.length <= visitsShown;
  $("visit-filter").hidden = !now.visits.length;

  const rooms = [...Map.groupBy(now.visits.filter(({ room }) => room), ({ room }) => room)].sort();
  fillOrSay("rooms", rooms.map(([room, all]) => [room, `${scansOf(all)} on ${count(all.length, "visit")}`]), roomEntry, "No visit names a room.");

  const byDevice = Map.groupBy(now.visits, ({ device }) => device.toLowerCase());
  const names = new Map([...now.visits, ...now.devices].filter(({ device }) => device).map(({ device }) => [device.toLowerCase(), device]));
  const devices = [...names].sort().map(([key, name]) => [name, byDevice.get(key)?.length ?? 0, scansOf(byDevice.get(key) ?? [])]);
  fillOrSay("known-devices", devices, deviceEntry, "None has posted a scan.");

  // One that is left out can be taken back, even if no scan has it any more.
  const { left_out } = site.surroundings;
  const all = [...left_out.filter((name) => !transmitters.some((heard) => heard.name === name)).map((name) => ({ name })), ...transmitters];
  const shown = all.filter(({ name }) => matches(name, "transmitter-filter")).map((own) => ({ ...own, isOut: left_out.includes(own.name) }));
  fillOrSay("transmitters", shown.filter(({ isOut }, number) => isOut || number < PAGE), transmitterEntry, "No scan of the survey has one.");
}

$("older").onclick = () => {
  visitsShown += PAGE;
  update();
};
$("visit-filter").oninput = $("transmitter-filter").oninput = update;
$("listing-transmitters").ontoggle = editing(async () => {
  if (!$("listing-transmitters").open) return;
  transmitters = (await ask("v1/transmitters")).transmitters.sort((a, b) => b.strongest - a.strongest);
  update();
});
