// Sends edits, and takes them back.

import { cancelTaps } from "./asking.js";
import { ask, now, server } from "./server.js";
import { $, clearProblems, handler, html } from "./text.js";

// After an edit a list moves under the finger, so a second tap on a like button within this time is a slip.
const SLIP_MS = 700;

let lastPress = {};

export async function send(path, body, method) {
  await ask(path, body, method);
  clearProblems();
  await server.refresh();
}

export const edit = (change) => send("v1/edits", JSON.stringify(change));
export const editing = (action) => handler("edit-problem", action);

// A line of a list: its text, a smaller one, and a button for each of the `actions`.
export function entry(text, detail, actions) {
  const button = ([name, action]) => {
    const onclick = editing(async (event) => {
      const isSlip = event.timeStamp - lastPress.time < SLIP_MS && name === lastPress.name;
      lastPress = { name, time: event.timeStamp };
      if (!isSlip) await action();
    });
    return html("button", name, { ariaLabel: `${name} ${text}`, onclick });
  };
  return html("li", "", { className: "entry" }, [html("span", text, {}, [html("small", detail)]), ...Object.entries(actions).map(button)]);
}

export function update() {
  const { undo, redo } = now.status;
  Object.assign($("undo"), { disabled: !undo, title: undo ?? "" });
  Object.assign($("redo"), { disabled: !redo, title: redo ?? "" });
  $("last-edit").textContent = [redo && `Undone: ${redo}`, undo && `Last: ${undo}`].filter(Boolean).join("\n");
}

for (const way of ["undo", "redo"]) {
  $(way).onclick = editing((event) => {
    // A double click counts once.
    if (event.detail === 2) return;
    cancelTaps();
    return send(`v1/${way}`, "");
  });
}
