// "Live": each tracked device on its floor, or in its room.

import { length, levelOf, now, site, spot } from "./server.js";
import { draw, level, map, showLevel, showSpot } from "./stage.js";
import { $, count, fill, html, percent, sync } from "./text.js";

const located = () => now.devices.filter((device) => device.x != null && levelOf(device) >= 0);
const here = () => located().filter((device) => levelOf(device) === level());

export const view = {
  showsAnswers: true,
  legend: [["place", "surveyed place"], ["estimate", "device, 90% radius, trail"], ["silent", "silent or unsure"]],
  marks: () => here().flatMap(({ device, x, y, radius, trail, silent, status }) => {
    const kind = silent || status !== "ok" ? "silent" : "estimate";
    return [map.line(trail, kind), map.circle([x, y], radius, kind), map.dots([[x, y]], kind), map.label([x, y], silent ? `${device} (silent)` : device, kind)];
  }),
  points: () => here().map(({ x, y }) => [x, y]),
};

// Always as many lines for one model, so that a device that moves does not push the others about.
function lines(device) {
  const trouble = { undefined: "not located yet", "no-signal": "hears no known access point", unfamiliar: "unfamiliar, so probably wrong" }[device.status];
  const silence = device.silent && `silent for ${count(Math.floor(device.seconds_ago / 60), "minute")}`;
  const room = device.room && `${device.room} (${percent(device.room_probability)})`;
  const position = device.x != null && `${spot({ ...device, level: levelOf(device) })}, within ${length(device.radius)}`;
  const degrees = device.lat != null ? `${device.lat.toFixed(6)}, ${device.lon.toFixed(6)}` : position && "this floor is not on the Earth";
  return [
    device.device,
    [silence, trouble, room].filter(Boolean).join("; "),
    ...(site.model?.has_positions ? [position] : []),
    ...(site.model?.is_georeferenced ? [degrees] : []),
  ].map((line) => line || "");
}

function button({ device: name }) {
  const onclick = () => {
    const device = located().find((other) => other.device === name);
    if (device) showSpot(levelOf(device), [device.x, device.y], 4 * device.radius);
  };
  return html("button", "", { onclick });
}

function describe(element, device) {
  element.className = device.silent ? "line silent" : "line";
  // The lines stay, since a press on one that is replaced before the release is no click.
  sync(element, lines(device).map((text, number) => ({ text, number })), ({ number }) => String(number), () => html("span", ""), (line, { text }) => {
    if (line.textContent !== text) line.textContent = text;
  });
}

export function update() {
  sync($("devices"), now.devices.toSorted((a, b) => a.device.localeCompare(b.device)), ({ device }) => device, button, describe);
  const how = site.is_site ? "Connect one under Survey." : 'A device appears once it posts to /v1/locate with its "device" and "track": true.';
  $("no-devices").textContent = now.devices.length ? "" : `None has been heard in the last hour. ${how}`;
  const others = here().length ? [] : [...Map.groupBy(located(), levelOf)].map(([number, all]) => [number, all.length]).sort();
  fill($("elsewhere"), others, ([number, devices]) => html("button", `${count(devices, "device")} on ${site.levels[number].name}`, { onclick: () => showLevel(number) }));
  draw();
}
