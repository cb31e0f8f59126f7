// Uploading a floor plan, and scaling it by a known length.

import { cancelTaps } from "./asking.js";
import { send } from "./editing.js";
import { site } from "./server.js";
import { draw, level, map, setView, showLevel } from "./stage.js";
import { view as surveying } from "./surveying.js";
import { $, handler, html } from "./text.js";

// The longer side of a plan, in pixels.
const LARGEST = 4000;

// The picture that is being scaled, at one unit to the pixel, and the ends of the length that is marked on it.
let draft = null;
let ends = [];

const scaling = {
  legend: [["pin", "the known length"]],
  get plan() {
    return draft;
  },
  marks: () => [map.line(ends, "pin"), map.dots(ends, "pin")],
  points: () => [],
  tap(point) {
    ends = [...(ends.length < 2 ? ends : []), point];
    guide();
  },
};

function guide() {
  const steps = ["Tap one end of something whose length you know, such as a wall.", "Now tap its other end.", "Give its length, and save. Tap again to mark another."];
  $("plan-state").textContent = draft ? steps[ends.length] : "";
  $("plan-save").disabled = ends.length < 2;
  $("recording").hidden = $("connecting").hidden = Boolean(draft);
  draw();
}

function setDraft(next) {
  if (draft) URL.revokeObjectURL(draft.url);
  [draft, ends] = [next, []];
  setView(draft ? scaling : surveying);
  guide();
}

// Drawing a photograph anew turns it upright, and leaves behind where and when it was taken.
export async function redrawn(file) {
  const picture = await createImageBitmap(file).catch(() => {
    throw new Error("That is no picture. Save the plan as PNG or JPEG.");
  });
  const factor = Math.min(1, LARGEST / Math.max(picture.width, picture.height));
  const size = [picture.width, picture.height].map((side) => Math.max(1, Math.round(factor * side)));
  const canvas = html("canvas", "", { width: size[0], height: size[1] });
  canvas.getContext("2d").drawImage(picture, 0, 0, ...size);
  const blob = await new Promise((resolve) => canvas.toBlob(resolve, file.type === "image/jpeg" ? file.type : "image/png", 0.9));
  return { blob, size, url: URL.createObjectURL(blob), world: [1, 0, 0, -1, 0.5, size[1] - 0.5] };
}

export function dropDraft() {
  if (draft) setDraft(null);
  $("plan-form").reset();
}

$("plan-file").onchange = handler("plan-problem", async () => {
  cancelTaps();
  setDraft(null);
  if (!$("plan-file").files.length) return;
  setDraft(await redrawn($("plan-file").files[0]));
  $("stage").scrollIntoView({ block: "nearest" });
});
$("planning").ontoggle = () => $("planning").open || dropDraft();
$("plan-form").onsubmit = handler("plan-problem", async () => {
  const [[[x, y], [u, v]], floor] = [ends, $("plan-floor").value.trim()];
  if (Math.hypot(x - u, y - v) < 5) throw new Error("Those two points are too close. Mark a longer length.");
  const query = new URLSearchParams({ floor, new: true, metres_per_pixel: $("plan-length").value / Math.hypot(x - u, y - v) });
  const before = site.levels.filter(({ plan }) => plan).map(({ name }) => name);
  await send(`v1/plan?${query}`, draft.blob, "PUT");
  $("planning").open = false;
  dropDraft();
  const added = site.levels.findIndex(({ plan, name }) => plan && !before.includes(name));
  showLevel(added >= 0 ? added : level());
});
