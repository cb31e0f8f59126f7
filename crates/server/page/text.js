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

// An event handler that shows what goes wrong in the element called `where`.
export const handler = (where, action) => async (event) => {
  event?.preventDefault();
  $(where).textContent = "";
  try {
    await action(event);
  } catch (error) {
    $(where).textContent = error.message;
    $(where).scrollIntoView({ block: "nearest" });
  }
};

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
