// Questions to the user: by a dialog, or by taps on the map. Each waits for its answer, or throws Cancelled.

import { draw, map, setView, shownView, showLevel } from "./stage.js";
import { $, Cancelled, html } from "./text.js";

// With `choices`, gives the one that is pressed. With a `value` to begin from, gives the text that replaces it.
export async function question(text, { choices = ["OK"], value, type = "text" }) {
  $("question-text").textContent = text;
  Object.assign($("reply"), { type, value: value ?? "", hidden: value === undefined, required: type === "number" });
  const buttons = choices.map((choice, number) => html("button", choice, { value: number, className: number ? "" : "main" }));
  $("choices").replaceChildren(...buttons, html("button", "Cancel", { value: "", formNoValidate: true }));
  $("question").returnValue = "";
  $("question").showModal();
  $("reply").select();
  await new Promise((resolve) => ($("question").onclose = resolve));
  if (!$("question").returnValue) throw new Cancelled();
  return value === undefined ? Number($("question").returnValue) : $("reply").value.trim();
}

let giveUp = null;

export const cancelTaps = () => giveUp?.();

// A point for each of the `prompts`, tapped on the floor with this number or on a `plan` that is not saved yet. Points
// may be `marked` from the start.
export function taps(prompts, { level, plan, marked = [] }) {
  cancelTaps();
  const before = shownView();
  const points = [];
  return new Promise((resolve, reject) => {
    const end = () => {
      giveUp = null;
      $("prompt").hidden = true;
      $("level").disabled = false;
      setView(before);
    };
    giveUp = () => {
      end();
      reject(new Cancelled());
    };
    const tap = (point) => {
      if (points.push(point) === prompts.length) return resolve(points, end());
      $("prompt-text").textContent = prompts[points.length];
      draw();
    };
    $("prompt-text").textContent = prompts[0];
    $("prompt").hidden = false;
    // The answer is a point of this floor, whichever is chosen meanwhile.
    $("level").disabled = true;
    if (!plan) showLevel(level);
    const marks = () => [...(plan ? [] : before.marks()), map.dots([...marked, ...points], "pin")];
    setView({ legend: [["pin", "tapped"]], points: () => marked, plan, marks, tap });
    $("stage").scrollIntoView({ block: "start" });
  });
}

$("cancel").onclick = cancelTaps;
