// The model: how good it is, whether it is stale, and training, healing and going back.

import { ask, length, now, site } from "./server.js";
import { $, count, handler, percent } from "./text.js";

function quality(model, drift) {
  if (!model) return "There is none yet. Record at three places or in two rooms, then train.";
  if (drift?.verdict === "elsewhere") return "Its error is unknown, since recent scans do not fit the survey.";
  const figures = [
    model.held_out_mean !== null && `the mean error is ${length(model.held_out_mean)}`,
    model.held_out_room_hit !== null && `the room is right for ${percent(model.held_out_room_hit)}`,
  ];
  return `${model.preliminary ? "A first model, without its network. " : ""}${model.healed ? "Healed. " : ""}On held-out scans${drift?.stale ? " from before the change" : ""}, ${figures.filter(Boolean).join(", and ")}.`;
}

export function update() {
  const { model, job, drift, has_previous } = now.status;
  $("quality").textContent = quality(model, drift);
  [$("progress").hidden, $("progress").value] = [!job.running, job.progress];
  $("job").textContent = job.running ? `${job.kind === "healing" ? "Healing" : "Training"}: ${Math.round(100 * job.progress)}%` : job.notes.join("\n");
  $("job-problem").textContent = job.error ?? "";
  [$("train").hidden, $("restore").hidden] = [!site.is_site, !has_previous];
  $("train").disabled = $("heal").disabled = $("restore").disabled = job.running;
  const isElsewhere = drift?.verdict === "elsewhere";
  $("stale").hidden = !drift?.stale && !isElsewhere;
  $("heal").hidden = isElsewhere;
  if (isElsewhere) {
    $("stale-text").textContent = "Recent scans do not fit the survey. The devices are somewhere that was not surveyed, or too much has changed. Survey where they are.";
  } else if (drift?.stale) {
    const changes = `${count(drift.gone.length, "access point")} gone, ${drift.new.length} new and ${drift.moved.length} moved`;
    $("stale-text").textContent = `The survey is stale: recent scans show ${changes}.${job.running ? ` ${$("job").textContent}` : ""}`;
  }
}

for (const action of ["train", "heal", "restore"]) {
  $(action).onclick = handler("model-problem", async () => {
    Object.assign(now.status, await ask(`v1/${action}`, ""));
    update();
  });
}
