// Requests, the token, and what the server last said.

import { short } from "./text.js";

// The floors, the model and the test scans; then the job, the drift, the devices and the visits.
export const site = { levels: [], tests: [] };
export const now = { status: {}, devices: [], visits: [], receivers: { receivers: [], followed: [], heard: [] } };

// app.js puts here what fetches all of that again.
export const server = { refresh: async () => {} };

export class Locked extends Error {}
export class Away extends Error {}

// The token lasts as long as the tab, and never enters the address.
export const token = {
  get: () => sessionStorage.getItem("token"),
  set: (value) => sessionStorage.setItem("token", value),
};

export async function request(path, body, method = body === undefined ? "GET" : "POST") {
  const headers = token.get() ? { Authorization: `Bearer ${encodeURI(token.get())}` } : {};
  const response = await fetch(path, { method, headers, body }).catch(() => {
    throw new Away("The server does not answer. Is it still running?");
  });
  if (response.status === 401) throw new Locked("That token is wrong");
  if (response.ok) return response;
  const reply = await response.json().catch(() => null);
  throw new Error(reply?.error.message ?? `The server answered ${response.status}`);
}

export const ask = async (...parts) => (await request(...parts)).json();
export const length = (value) => `${short(value)} ${site.unit}`;

// The number of the floor that an answer or a visit is on, or −1.
export function levelOf({ building = null, floor = null }) {
  return site.levels.findIndex((level) => level.building === building && level.floor === floor);
}

export const floorName = (floor) => (floor == null ? "the unnamed floor" : `floor ${floor}`);

// A spot in words, with its floor if there are several.
export function spot({ level, x, y }) {
  return `${site.levels.length > 1 ? `${site.levels[level]?.name}, ` : ""}${short(x)}, ${short(y)}`;
}
