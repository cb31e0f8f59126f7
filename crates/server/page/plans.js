// Uploading a floor plan and scaling it by a known length; and putting the site on the Earth.

import { ask, site } from "./server.js";
import { draw, level, map, setView, showLevel } from "./stage.js";
import { takePin, view as surveying } from "./surveying.js";
import { $, fill, handler, html, short } from "./text.js";

// The longer side of a plan, in pixels.
const LARGEST = 4000;

// The picture that is being scaled, at one unit to the pixel, and the ends of the length that is marked on it.
let draft = null;
let ends = [];
let anchors = [];
let changed;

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
  [$("plan-save").disabled, $("recording").hidden, $("connecting").hidden] = [ends.length < 2, Boolean(draft), Boolean(draft)];
  draw();
}

function setDraft(next) {
  if (draft) URL.revokeObjectURL(draft.url);
  [draft, ends] = [next, []];
  setView(draft ? scaling : surveying);
  guide();
}

// Drawing a photograph anew turns it upright, and leaves behind where and when it was taken.
async function redrawn(file) {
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
  setDraft(null);
  if (!$("plan-file").files.length) return;
  setDraft(await redrawn($("plan-file").files[0]));
  $("stage").scrollIntoView({ block: "nearest" });
});
$("planning").ontoggle = () => $("planning").open || dropDraft();
$("plan-form").onsubmit = handler("plan-problem", async () => {
  const [[[x, y], [u, v]], floor] = [ends, $("plan-floor").value.trim()];
  if (Math.hypot(x - u, y - v) < 5) throw new Error("Those two points are too close. Mark a longer length.");
  const query = new URLSearchParams({ floor, metres_per_pixel: $("plan-length").value / Math.hypot(x - u, y - v) });
  const before = site.levels.map(({ plan }) => JSON.stringify(plan));
  await ask(`v1/plan?${query}`, draft.blob, "PUT");
  $("planning").open = false;
  dropDraft();
  await changed();
  const added = site.levels.findIndex(({ plan }) => plan && !before.includes(JSON.stringify(plan)));
  const named = site.levels.findIndex((own) => (own.floor ?? "") === floor);
  showLevel([named, added, level()].find((number) => number >= 0));
});

function listAnchors() {
  const entry = ({ x, y, lat, lon }, number) => {
    const onclick = handler("anchor-problem", () => saveAnchors(anchors.toSpliced(number, 1)));
    return html("li", "", { className: "entry" }, [html("span", `${short(x)}, ${short(y)} is at ${lat}, ${lon}`), html("button", "Remove", { onclick })]);
  };
  fill($("anchors"), anchors, entry);
  $("anchor-state").textContent = ["", "One more is needed."][anchors.length] ?? "The site is on the Earth. Answers have a latitude and a longitude.";
}

// One anchor fixes nothing, so it waits here for the second.
async function saveAnchors(all) {
  await ask("v1/anchors", JSON.stringify({ anchors: all.length > 1 ? all : [] }), "PUT");
  anchors = all;
  listAnchors();
}

$("anchor-form").onsubmit = handler("anchor-problem", async () => {
  const [lat, lon, ...rest] = $("anchor-at").value.trim().split(/[,;\s]+/).map(Number);
  if (!Number.isFinite(lat + lon) || rest.length) throw new Error("Give the latitude and the longitude as two numbers, such as 52.51627, 13.37770.");
  const pin = takePin();
  if (!pin) throw new Error("Tap that point on the map first.");
  await saveAnchors([...anchors, { x: pin.x, y: pin.y, lat, lon }]);
  $("anchor-form").reset();
});

// `reload` is called once the site has another plan.
export function load(reload) {
  changed = reload;
  if (site.anchors?.length || anchors.length !== 1) anchors = site.anchors ?? [];
  listAnchors();
}
