// Putting the site on the Earth.

import { edit, entry } from "./editing.js";
import { floorName, site } from "./server.js";
import { clearPin, tapped } from "./surveying.js";
import { $, fill, handler, short } from "./text.js";

const save = (anchors) => edit({ edit: "anchors", anchors });

function state({ anchors, fault, apart }) {
  if (fault) return `The site is not on the Earth. ${fault}.`;
  if (anchors.length < 2) return anchors.length ? "One more is needed." : "";
  if (!site.model?.has_positions) return "The site is on the Earth. Answers get a latitude and a longitude once a model gives positions, which takes three tapped places.";
  if (!site.model.fits) return "The site is on the Earth. Answers get a latitude and a longitude once the model has been trained again.";
  const except = apart.length ? `, on the floors that are lined up. These are not: ${apart.map(floorName).join(", ")}` : "";
  return `The site is on the Earth. Answers have a latitude and a longitude${except}.`;
}

export function update() {
  const { anchors, fault } = site.surroundings;
  fill($("anchors"), anchors, ({ x, y, lat, lon, floor }, number) => {
    // The letters show a latitude and a longitude that have changed places.
    const degrees = `${Math.abs(lat)}° ${lat < 0 ? "S" : "N"}, ${Math.abs(lon)}° ${lon < 0 ? "W" : "E"}`;
    const where = `${floor == null ? "" : `${floorName(floor)}, `}${short(x)}, ${short(y)}`;
    return entry(`Anchor ${number + 1}: ${degrees}`, where, { Remove: () => save(site.surroundings.anchors.toSpliced(number, 1)) });
  });
  $("anchor-state").textContent = state(site.surroundings);
  $("anchoring").open ||= Boolean(fault);
}

$("anchor-form").onsubmit = handler("anchor-problem", async () => {
  const [lat, lon, ...rest] = ($("anchor-at").value.match(/[^,;\s]+/g) ?? []).map(Number);
  if (!Number.isFinite(lat + lon) || rest.length) throw new Error("Give the latitude and the longitude as two numbers with decimal points, such as 52.51627, 13.37770.");
  if (!tapped()) throw new Error("Tap that point on the map first.");
  const { x, y, floor } = tapped();
  await save([...site.surroundings.anchors, { x, y, lat, lon, floor }]);
  clearPin();
  $("anchor-form").reset();
});
