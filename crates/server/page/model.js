// The model: how good it is, whether it is stale, and training, healing and choosing another.

import { entry, send } from "./editing.js";
import { ask, length, now, site } from "./server.js";
import { $, count, fill, handler, html, percent, say } from "./text.js";

const CONFUSED = 0.05;
const MOST_CONFUSIONS = 5;
const ORIGINS = { preliminary: "A first model", trained: "Trained", healed: "Healed", added: "From a file" };

function figures({ held_out_mean, held_out_room_hit }) {
  const all = [
    held_out_mean !== null && `the mean error is ${length(held_out_mean)}`,
    held_out_room_hit !== null && `the room is right for ${percent(held_out_room_hit)}`,
  ];
  return all.filter(Boolean).join(", and ");
}

function quality(model, drift) {
  if (!model) return "There is none yet. Record at three places or in two rooms, then train.";
  if (drift?.verdict === "elsewhere") return "Its error is unknown, since recent scans do not fit the survey.";
  return `${model.preliminary ? "A first model, without its network. " : ""}${model.healed ? "Healed. " : ""}On held-out scans${drift?.stale ? " from before the change" : ""}, ${figures(model)}.`;
}

function outdated({ models, job }) {
  const advice = job.running ? "" : " Train again.";
  if (site.model?.fits === false) return `A floor has been changed or removed since. This model answers as the floor was, and without degrees.${advice}`;
  return models?.some((kept) => kept.in_use && kept.outdated) ? `The survey has changed since this model was trained.${advice}` : "";
}

// The rooms that held-out scans were most often wrongly put in.
function confusions() {
  const all = (site.model?.by_room ?? []).flatMap(({ room, scans, taken_for }) => taken_for.map(([other, times]) => ({ room, other, share: times / scans })));
  const often = all.filter(({ share }) => share >= CONFUSED).sort((a, b) => b.share - a.share);
  return often.slice(0, MOST_CONFUSIONS).map(({ room, other, share }) => `${room} is taken for ${other} in ${percent(share)} of its scans`);
}

function listed(model) {
  const made = new Date(1000 * model.made).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
  const use = () => send(`v1/models/${model.number}/use`, "");
  const line = entry(`${ORIGINS[model.origin]}, ${made}`, `${count(model.scans, "scan")}; ${figures(model)}${model.outdated ? "; older than the survey" : ""}`, model.in_use ? {} : { Use: use });
  if (model.in_use) line.append(html("b", "in use"));
  line.querySelectorAll("button").forEach((button) => (button.disabled = model.isBusy));
  return line;
}

export function update() {
  const { model, models, job, drift, has_previous } = now.status;
  const progress = job.running ? `${job.kind === "healing" ? "Healing" : "Training"}: ${Math.round(100 * job.progress)}%` : "";
  $("quality").textContent = quality(model, drift);
  fill($("confused"), confusions(), (text) => html("li", text));
  $("outdated").textContent = outdated(now.status);
  Object.assign($("progress"), { hidden: !job.running, value: job.progress });
  say($("job"), progress || job.notes.join("\n"));
  say($("job-problem"), job.error ?? "");
  fill($("models"), (models ?? []).map((own) => ({ ...own, isBusy: job.running })), listed);
  $("train").hidden = !site.is_site;
  $("restore").hidden = site.is_site || !has_previous;
  $("train").disabled = $("heal").disabled = $("restore").disabled = job.running;
  const isElsewhere = drift?.verdict === "elsewhere";
  $("stale").hidden = !drift?.stale && !isElsewhere;
  $("heal").hidden = isElsewhere;
  if (isElsewhere) {
    $("stale-text").textContent = "Recent scans do not fit the survey. The devices are somewhere that was not surveyed, or too much has changed. Survey where they are.";
  } else if (drift?.stale) {
    const changes = `${count(drift.gone.length, "access point")} gone, ${drift.new.length} new and ${drift.moved.length} moved`;
    $("stale-text").textContent = `The survey is stale: recent scans show ${changes}. ${progress}`;
  }
}

for (const action of ["train", "heal", "restore"]) {
  $(action).onclick = handler("model-problem", async () => {
    Object.assign(now.status, await ask(`v1/${action}`, ""));
    update();
    $("job").scrollIntoView({ block: "center" });
  });
}
