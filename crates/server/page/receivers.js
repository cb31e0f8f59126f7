// Fixed receivers: whether each is alive, and the devices that they hear.

import { question } from "./asking.js";
import { editing, entry, send } from "./editing.js";
import { now } from "./server.js";
import { $, fill, html, sync } from "./text.js";

const MOST_LISTED = 20;

async function follow(device, value) {
  const name = await question("What is this device to be called?", { value });
  await send("v1/following", JSON.stringify({ device, name }));
}

function heardEntry({ device, label }) {
  const onclick = editing(() => follow(device, label ?? ""));
  const text = html("span", label ? `${label} (${device})` : device, {}, [html("small", "")]);
  return html("li", "", { className: "entry" }, [text, html("button", "Follow", { ariaLabel: `Follow ${device}`, onclick })]);
}

function followedEntry({ device, name, isHeard }) {
  const Stop = () => send(`v1/devices/${encodeURIComponent(name)}`, undefined, "DELETE");
  return entry(name, `${device}; ${isHeard ? "heard" : "not heard"}`, { Rename: () => follow(device, name), Stop });
}

export function update() {
  const { receivers, followed, heard } = now.receivers;
  $("receiving").hidden = !receivers.length && !followed.length;
  const silent = receivers.filter(({ alive }) => !alive).length;
  $("receivers-title").textContent = `Receivers: ${receivers.length - silent} alive${silent ? `, ${silent} silent` : ""}`;
  fill($("receivers"), receivers, ({ name, alive }) => html("li", `${name}: ${alive ? "alive" : "silent"}`, { className: alive ? "" : "silent" }));
  fill($("followed"), followed.map(({ device, name, seconds_ago }) => ({ device, name, isHeard: (seconds_ago ?? Infinity) < 60 })), followedEntry);
  $("choosing").open ||= !followed.length;
  const words = $("heard-filter").value.trim().toLowerCase();
  const listed = heard.filter(({ device, label }) => `${device} ${label ?? ""}`.toLowerCase().includes(words)).slice(0, MOST_LISTED);
  // Under the pointer the order stays, or a press would follow a neighbour's device.
  const order = $("heard").matches(":hover, :active") ? [...$("heard").children].map(({ dataset }) => dataset.key) : [];
  const place = ({ device }) => (order.includes(device) ? order.indexOf(device) : order.length);
  sync($("heard"), listed.toSorted((a, b) => place(a) - place(b)), ({ device }) => device, heardEntry, (line, { rssi, receiver }) => {
    line.querySelector("small").textContent = `${rssi} dBm at ${receiver}`;
  });
}

$("heard-filter").oninput = update;
