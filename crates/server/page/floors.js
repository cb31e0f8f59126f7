// Correcting the floor that is shown: its scale, its picture, where it lies, and its name.

import { question, taps } from "./asking.js";
import { edit, editing, send } from "./editing.js";
import { redrawn } from "./plans.js";
import { floorName, levelOf, now, site } from "./server.js";
import { level, showLevel } from "./stage.js";
import { $, count, short } from "./text.js";

// The server takes two pictures for the same area only if their shapes agree within this share.
const SAME_SHAPE = 0.02;
// Lining up asks before it changes a scale by more than this share, since the taps may be on different things.
const SAME_SCALE = 0.15;

const distance = ([[x, y], [u, v]]) => Math.hypot(x - u, y - v);
const shown = () => site.levels[level()];
const others = () => site.levels.filter((other) => other.plan && other.floor !== shown().floor);

export function update() {
  const { plan, floor, is_surveyed_here } = shown() ?? {};
  const { apart, anchors } = site.surroundings;
  $("flooring").hidden = !is_surveyed_here;
  $("floor-title").textContent = `Correct ${floorName(floor)}`;
  const sides = plan?.size.map((pixels, axis) => short(pixels * Math.hypot(...plan.world.slice(2 * axis, 2 * axis + 2))));
  $("floor-state").textContent = plan ? `Its plan is ${sides.join(" by ")} m.` : "It has no plan.";
  $("floor-scale").hidden = !plan;
  $("floor-line-up").hidden = !plan || !others().length;
  const cost = anchors.length ? "it gives no latitude and longitude" : "its x and y begin elsewhere";
  const isApart = plan && apart.includes(floor);
  $("apart").textContent = isApart ? `This floor is not lined up with the others, so ${cost}. Line it up under “Correct ${floorName(floor)}”.` : "";
}

$("floor-scale").onclick = editing(async () => {
  const { floor } = shown();
  const marked = distance(await taps(["Tap one end of something whose length you know.", "Now tap its other end."], { level: level() }));
  if (!marked) throw new Error("Those two points are the same. Mark a length.");
  const metres = await question(`That is ${marked.toFixed(2)} m on the plan. How many metres is it really?`, { value: marked.toFixed(2), type: "number" });
  await edit({ edit: "scale", floor, factor: metres / marked });
});

$("floor-replace").onclick = () => $("floor-file").click();
$("floor-file").onchange = editing(async () => {
  const [number, { floor, plan }, [file]] = [level(), shown(), $("floor-file").files];
  const draft = await redrawn(file).finally(() => ($("floor-file").value = ""));
  const query = new URLSearchParams({ floor: floor ?? "" });
  const hasSameShape = plan && Math.abs((draft.size[0] / draft.size[1]) * (plan.size[1] / plan.size[0]) - 1) < SAME_SHAPE;
  try {
    if (!hasSameShape || (await question("Does the new picture show just the same area?", { choices: ["The same area", "Another area"] }))) {
      const before = await taps(["Tap a point that the new picture has too, such as a corner.", "Tap a second one, far from it."], { level: number });
      const after = await taps(["This is the new picture. Tap the first point on it.", "Now tap the second."], { plan: draft });
      query.set("common", [before, after].flat(2));
    }
    await send(`v1/plan?${query}`, draft.blob, "PUT");
  } finally {
    URL.revokeObjectURL(draft.url);
  }
});

$("floor-line-up").onclick = editing(async () => {
  const [number, { floor }, all] = [level(), shown(), others()];
  const other = all[all.length > 1 ? await question("Which floor stays where it is?", { choices: all.map(({ name }) => name) }) : 0];
  const points = await taps([`Tap a point that ${floorName(other.floor)} has too, such as a lift or a corner.`, "Tap a second one, far from it."], { level: number });
  const at = await taps([`Now on ${floorName(other.floor)}: tap the first point.`, "Now tap the second."], { level: levelOf(other) }).finally(() => showLevel(number));
  const [here, there] = [points, at].map(distance);
  if (here * there && Math.abs(there / here - 1) > SAME_SCALE) {
    await question(`The points are ${short(here)} m apart on ${floorName(floor)}, and ${short(there)} m on the other. Lining up changes this floor's scale to match.`, { choices: ["Line up"] });
  }
  await edit({ edit: "line-up", floor, with: other.floor, points, at });
});

$("floor-rename").onclick = editing(async () => {
  const { floor } = shown();
  const before = site.levels.filter((known) => known.is_surveyed_here).map(({ name }) => name);
  await edit({ edit: "rename-floor", floor, to: await question(`What is ${floorName(floor)} to be called?`, { value: floor ?? "" }) });
  const renamed = site.levels.findIndex((known) => known.is_surveyed_here && !before.includes(known.name));
  if (renamed >= 0) showLevel(renamed);
});

$("floor-remove").onclick = editing(async () => {
  const { floor } = shown();
  const visits = now.visits.filter((visit) => visit.x !== undefined && (visit.floor ?? null) === floor).length;
  await question(`Remove ${floorName(floor)}, with its ${count(visits, "visit")}? Undo brings it back.`, { choices: ["Remove"] });
  await edit({ edit: "remove-floor", floor });
});
