// Opens the page, switches between its views, and keeps them up to date.

import * as live from "./live.js";
import * as model from "./model.js";
import * as plans from "./plans.js";
import * as search from "./search.js";
import { Locked, ask, now, site, token } from "./server.js";
import { loadLevels, setView } from "./stage.js";
import * as surveying from "./surveying.js";
import { $, count, remember, remembered } from "./text.js";

const POLL_MS = 1000;
const VIEWS = { survey: surveying, live, search };

let current = null;
// What the site's data were loaded for.
let loaded = null;

const isOffered = (name) => ({ survey: site.is_site, live: true, search: Boolean(site.model) })[name];
const all = (selector) => [...document.querySelectorAll(selector)];

function layOut() {
  all("[data-view]").forEach((button) => Object.assign(button, { hidden: !isOffered(button.dataset.view), ariaCurrent: button.dataset.view === current }));
  all("[data-panel]").forEach((panel) => (panel.hidden = panel.dataset.panel !== current));
  $("stage").hidden = current !== "survey" && !site.model?.has_positions;
  $("model").hidden = current === "search";
  [$("unlock").hidden, $("main").hidden, $("views").hidden] = [true, false, false];
}

function show(name) {
  plans.dropDraft();
  remember("view", (current = name));
  layOut();
  setView(VIEWS[name].view);
  VIEWS[name].update?.();
  if (name === "search") search.load(true);
}

function about() {
  const { method, scans, has_positions, rooms } = site.model;
  const extent = has_positions ? `at ${count(site.levels.reduce((sum, { places }) => sum + places.length, 0), "place")}` : `in ${count(rooms.length, "room")}`;
  return `Method ${method}, trained on ${count(scans, "scan")} ${extent}`;
}

async function loadSite() {
  Object.assign(site, await ask("page/survey"));
  $("about").textContent = site.model ? about() : "";
  loadLevels();
  plans.load(loadSite);
  surveying.load();
  if (current) {
    layOut();
    search.load(current === "search");
  } else {
    const usual = site.is_site ? (site.model ? "live" : "survey") : now.devices.length && !site.tests.length ? "live" : "search";
    show(isOffered(remembered("view")) === true ? remembered("view") : usual);
  }
}

async function refresh() {
  const [before, [status, { devices }]] = [now.status, await Promise.all([ask("v1/status"), ask("v1/devices")])];
  // A visit may also end by its age, which changes no revision.
  if (status.revision !== null && (status.revision !== before.revision || now.visits.some(({ wanted }) => wanted))) {
    now.visits = (await ask("v1/visits")).visits;
    if (current) surveying.advise();
  }
  Object.assign(now, { status, devices });
  // Once there is a model, a new plan or anchor gives it a new checksum.
  const version = status.model?.checksum ?? status.revision;
  if (version !== loaded) await loadSite();
  loaded = version;
  model.update();
  VIEWS[current].update?.();
}

// Tells whether to go on, which it does not without the right token.
async function attempt() {
  try {
    if (!document.hidden || !current) await refresh();
    $("problem").textContent = "";
  } catch (error) {
    if (!(error instanceof Locked)) return Boolean(($("problem").textContent = error.message));
    [$("unlock").hidden, $("main").hidden, $("views").hidden, $("stale").hidden, loaded] = [false, true, true, true, null];
    $("token-problem").textContent = token.get() ? error.message : "";
    $("token").select();
    return false;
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
$("unlock").onsubmit = (event) => {
  event.preventDefault();
  token.set($("token").value.trim());
  poll();
};
poll();
