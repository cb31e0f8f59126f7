// Words and elements. Text from a survey or a device goes in by textContent only.

export const $ = (id) => document.getElementById(id);

export function html(name, text, properties = {}, children = []) {
  const element = Object.assign(document.createElement(name), { textContent: text }, properties);
  element.append(...children);
  return element;
}

export const short = (value) => value.toFixed(Math.abs(value) >= 100 ? 0 : 1);
export const percent = (share) => (share < 0.005 ? "under 1%" : share > 0.995 ? "over 99%" : `${Math.round(100 * share)}%`);
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

const filled = new WeakMap();

// Fills a list anew only when its data have changed, so that a refresh takes neither the focus nor a tap.
export function fill(element, items, render) {
  const text = JSON.stringify(items);
  if (filled.get(element) !== text) element.replaceChildren(...items.map(render));
  filled.set(element, text);
}

// Keeps one element for each key, and has `update` change it. An item that keeps changing then loses no tap and no focus.
export function sync(list, items, keyOf, create, update) {
  const old = new Map([...list.children].map((element) => [element.dataset.key, element]));
  const keys = new Set(items.map(keyOf));
  old.forEach((element, key) => keys.has(key) || element.remove());
  items.forEach((item, number) => {
    const element = old.get(keyOf(item)) ?? create(item);
    element.dataset.key = keyOf(item);
    if (list.children[number] !== element) list.insertBefore(element, list.children[number] ?? null);
    update(element, item);
  });
}

// Shows a message of the server's, which is written for a terminal: "2 place(s)", and `code` in backticks.
export function say(element, message) {
  const counted = message.replace(/^Parse Error: /, "").replace(/(\d+)([^\d()]{1,30})\(s\)/g, (_, number, noun) => number + noun + (number === "1" ? "" : "s")).replaceAll("(s)", "s");
  fill(element, counted ? counted.split("`") : [], (part, number) => (number % 2 ? html("code", part) : part));
}

// Thrown when the user gives up on a question. It is no fault.
export class Cancelled extends Error {}

// An event handler that shows what goes wrong in the element called `where`.
export const handler = (where, action) => async (event) => {
  event?.preventDefault();
  say($(where), "");
  try {
    await action(event);
  } catch (error) {
    if (error instanceof Cancelled) return;
    say($(where), error.message);
    $(where).scrollIntoView({ block: "nearest" });
  }
};

export const clearProblems = () => document.querySelectorAll(".problem").forEach((element) => say(element, ""));

// What a reload should bring back lies in the address.
export function remembered(key) {
  return new URLSearchParams(location.hash.slice(1)).get(key);
}

export function remember(key, value) {
  const all = new URLSearchParams(location.hash.slice(1));
  if (value === null) all.delete(key);
  else all.set(key, value);
  history.replaceState(null, "", `#${all}`);
}
