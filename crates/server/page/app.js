// Opens the page, switches between its views, and keeps them up to date.

import * as anchors from "./anchors.js";
import { cancelTaps } from "./asking.js";
import * as editing from "./editing.js";
import * as floors from "./floors.js";
import * as lists from "./lists.js";
import * as live from "./live.js";
import * as model from "./model.js";
import * as plans from "./plans.js";
import * as receivers from "./receivers.js";
import * as search from "./search.js";
import { Locked, ask, now, server, site, token } from "./server.js";
import { loadLevels, setView } from "./stage.js";
import * as surveying from "./surveying.js";
import { $, clearProblems, count, remember, remembered, say } from "./text.js";

const POLL_MS = 1000;
// Each view's map, and the parts that it keeps up to date.
const VIEWS = {
  survey: [surveying.view, [surveying, floors, anchors, lists, editing]],
  live: [live.view, [live]],
  search: [search.view, []],
};

let current = null;
// What the site's data were loaded for.
let loaded = {};

const isOffered = (name) => ({ survey: site.is_site, live: true, search: Boolean(site.model) })[name];
const all = (selector) => [...document.querySelectorAll(selector)];
const updateView = () => current && VIEWS[current][1].forEach((part) => part.update());

function layOut() {
  all("[data-view]").forEach((button) => Object.assign(button, { hidden: !isOffered(button.dataset.view), ariaCurrent: button.dataset.view === current }));
  all("[data-panel]").forEach((panel) => (panel.hidden = panel.dataset.panel !== current));
  $("stage").hidden = current !== "survey" && !site.model?.has_positions;
  $("elsewhere").hidden = current !== "live";
  $("history").hidden = !site.is_site || current !== "survey";
  $("main").hidden = $("views").hidden = false;
  $("unlock").hidden = true;
}

function show(name) {
  const isFirst = !current;
  cancelTaps();
  plans.dropDraft();
  remember("view", (current = name));
  layOut();
  setView(VIEWS[name][0]);
  updateView();
  if (name === "search") search.show(isFirst);
}

function about() {
  const { method, scans, has_positions, rooms } = site.model;
  const extent = has_positions ? `at ${count(site.levels.reduce((sum, { places }) => sum + places.length, 0), "place")}` : `in ${count(rooms.length, "room")}`;
  return `Method ${method}, trained on ${count(scans, "scan")} ${extent}`;
}

async function loadSite(isNewModel) {
  Object.assign(site, await ask("page/survey"));
  $("about").textContent = site.model ? about() : "";
  loadLevels();
  surveying.load();
  if (isNewModel) search.load();
  if (!current) {
    const usual = site.is_site ? (site.model ? "live" : "survey") : now.devices.length && !site.tests.length ? "live" : "search";
    return show(isOffered(remembered("view")) === true ? remembered("view") : usual);
  }
  layOut();
  if (isNewModel && current === "search") search.show(false);
}

async function fetchAll() {
  const before = now.status;
  const [status, { devices }, heard] = await Promise.all([ask("v1/status"), ask("v1/devices"), ask("v1/receivers")]);
  // A visit may also end by its age, which changes no revision.
  const hasNewVisits = status.revision !== null && (status.revision !== before.revision || now.visits.some(({ wanted }) => wanted));
  if (hasNewVisits) now.visits = (await ask("v1/visits")).visits;
  Object.assign(now, { status, devices, receivers: heard });
  const version = { model: status.model?.checksum ?? null, edits: status.edits, floors: String([...new Set(now.visits.map(({ x, floor }) => x !== undefined && floor))]) };
  const isNewSite = JSON.stringify(version) !== JSON.stringify(loaded);
  if (isNewSite) await loadSite(version.model !== loaded.model);
  loaded = version;
  if (site.is_site && (hasNewVisits || isNewSite)) surveying.advise();
  model.update();
  receivers.update();
  updateView();
}

let fetching = Promise.resolve();

// One after the other, so that an older answer never replaces a newer one.
server.refresh = () => (fetching = fetching.then(fetchAll, fetchAll));

// Tells whether to go on, which it does not without the right token.
async function attempt() {
  try {
    if (!document.hidden || !current) await server.refresh();
    // What failed while the server was away may work now.
    if ($("problem").textContent) clearProblems();
  } catch (error) {
    const isLocked = error instanceof Locked;
    if (isLocked) {
      clearProblems();
      $("main").hidden = $("views").hidden = $("stale").hidden = $("history").hidden = true;
      $("unlock").hidden = false;
      $("token").select();
      loaded = {};
    }
    say($("token-problem"), isLocked && token.get() ? error.message : "");
    say($("problem"), isLocked ? "" : error.message);
    return !isLocked;
  }
  return true;
}

let isPolling = false;

async function poll() {
  if (isPolling) return;
  isPolling = true;
  while (await attempt()) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  isPolling = false;
}

all("[data-view]").forEach((button) => (button.onclick = () => show(button.dataset.view)));
$("stage").addEventListener("floor", updateView);
$("unlock").onsubmit = (event) => {
  event.preventDefault();
  clearProblems();
  token.set($("token").value.trim());
  poll();
};
poll();
