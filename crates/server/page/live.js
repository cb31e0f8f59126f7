// "Live": each tracked device on its floor, or in its room.

import { length, levelOf, now, site, spot } from "./server.js";
import { draw, level, map, showSpot } from "./stage.js";
import { $, count, fill, html, percent } from "./text.js";

const here = () => now.devices.filter((device) => device.x != null && levelOf(device) === level());

export const view = {
  legend: [["place", "surveyed place"], ["estimate", "device, 90% radius, trail"], ["silent", "silent or unsure"]],
  marks: () => here().flatMap(({ device, x, y, radius, trail, silent, status }) => {
    const kind = silent || status !== "ok" ? "silent" : "estimate";
    return [map.line(trail, kind), map.circle([x, y], radius, kind), map.dots([[x, y]], kind), map.label([x, y], silent ? `${device} (silent)` : device, kind)];
  }),
  points: () => here().map(({ x, y }) => [x, y]),
};

function whereabouts(device) {
  if (!device.status) return "not located yet";
  if (device.status === "no-signal") return "hears no known access point";
  const parts = [
    device.room && percent(device.room_probability),
    device.x !== null && `${spot({ ...device, level: levelOf(device) })}, within ${length(device.radius)}`,
    device.status === "unfamiliar" && "unfamiliar, so probably wrong",
  ];
  return parts.filter(Boolean).join("; ");
}

function entry({ name, text, silent }) {
  const onclick = () => {
    const device = now.devices.find((own) => own.device === name);
    if (device?.x != null) showSpot(levelOf(device), [device.x, device.y], 4 * device.radius);
  };
  return html("button", "", { className: silent ? "line silent" : "line", onclick }, [html("b", name), `: ${text}`]);
}

export function update() {
  const rooms = Map.groupBy(now.devices.toSorted((a, b) => a.device.localeCompare(b.device)), (device) => device.room ?? "");
  const shown = (device) => {
    const silence = device.silent ? `; silent for ${count(Math.floor(device.seconds_ago / 60), "minute")}` : "";
    return { name: device.device, text: whereabouts(device) + silence, silent: device.silent };
  };
  const groups = [...rooms].sort().map(([room, devices]) => [room || (rooms.size > 1 ? "In no room" : ""), devices.map(shown)]);
  fill($("devices"), groups, ([room, devices]) => html("div", "", {}, [...(room ? [html("h3", room)] : []), ...devices.map(entry)]));
  const how = site.is_site ? "Connect one under Survey." : 'A device appears once it posts to /v1/locate with its "device" and "track": true.';
  $("no-devices").textContent = now.devices.length ? "" : `None has been heard in the last hour. ${how}`;
  draw();
}
