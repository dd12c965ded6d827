// Keeps the page and the daemon in step.

import {Calibration} from "./calibration.js";
import {differences, offerExport} from "./changes.js";
import {command, snapshot} from "./daemon.js";
import {byId, download, messageOf, notify, sleep, untilVisible} from "./dom.js";
import {forgetBestFocus, showState, showStatus} from "./meters.js";
import {SectionList} from "./sections.js";
import {Toolbox} from "./toolbox.js";
import {Viewer} from "./viewer.js";

/** @typedef {{value: string, refusal: Promise<string>}} Waiting */

const POLL_MS = 1000;

/** Changes go one at a time, in order. @type {Promise<unknown>} */
let queue = Promise.resolve();
let begun = 0;
let finished = 0;
/** The values that wait their turn. A slider's newer value takes the place of its older one. */
const waiting = /** @type {Map<string, Waiting>} */ (new Map());

const list = new SectionList(set);
const toolbox = new Toolbox(set, act, () => {
  viewer.suitTools();
  refresh();
});
const viewer = new Viewer(toolbox);

async function refresh() {
  const before = finished;
  try {
    /** @type {[import("./daemon.js").Status, {sections: import("./daemon.js").Section[]}]} */
    const [status, {sections}] = await Promise.all([command("status"), command("describe")]);
    showStatus(status);
    await toolbox.fetchGeometry();
    // An answer that a change has overtaken would pull its control back.
    if (begun !== before) return;
    list.show(sections, status.passes || [], status.auto || {});
    toolbox.show(sections, status);
    viewer.differences = differences(sections);
    showUnsaved(sections.flatMap(({params}) => params).filter(({origin}) => origin === "live").length);
  } catch (error) {
    showState("offline");
    byId("trouble").textContent = messageOf(error);
  }
}

/** @param {number} count */
function showUnsaved(count) {
  byId("changes").textContent = count > 0 ? `${count} unsaved` : "Nothing to save";
  byId("changes").classList.toggle("unsaved", count > 0);
  for (const id of ["save", "revert"]) byId(id).toggleAttribute("disabled", count === 0);
}

/**
 * @param {() => Promise<unknown>} change
 * @returns {Promise<string>} The reason for a refusal, or nothing.
 */
function enqueue(change) {
  begun += 1;
  const refusal = queue.then(change).then(() => "", messageOf);
  queue = refusal.then(() => {
    finished += 1;
    if (finished === begun) refresh();
  });
  return refusal;
}

/**
 * @param {string} key
 * @param {string} value
 */
function set(key, value) {
  /** @type {Waiting} */
  const entry = waiting.get(key) || {value, refusal: enqueue(() => {
    waiting.delete(key);
    byId("changes").textContent = "Applying\u2026";
    return command("set", {values: {[key]: entry.value}});
  })};
  entry.value = value;
  waiting.set(key, entry);
  return entry.refusal;
}

/**
 * Runs a command, and says how it went.
 * @param {string} name
 * @param {object} details
 * @param {(reply: Record<string, string>) => string} describe
 */
async function act(name, details, describe) {
  const refusal = await enqueue(async () => notify(describe(await command(name, details))));
  if (refusal) notify(refusal, true);
}

byId("save").onclick = () => act("save", {}, () => "Saved. These values will be there after a restart.");
byId("revert").onclick = () => act("revert", {what: "live"}, () => "The unsaved changes are dropped.");
byId("undo").onchange = () => {
  const menu = /** @type {HTMLSelectElement} */ (byId("undo"));
  const what = menu.value;
  menu.value = "";
  act("revert", {what}, () => (what === "all" ?
    "Back at the configuration's files, but for saved masks. \"Undo the last save\" brings the saved values back." :
    "The last save is undone. Undoing again restores it."));
};
byId("export").onclick = async () =>
  notify(await enqueue(async () => offerExport((await command("describe")).sections)), true);
byId("snapshot").onclick = () => {
  const time = new Date().toLocaleString("sv").replace(/\D/g, "-");
  snapshot().then((picture) => download(`snapshot-${time}.jpg`, picture), (error) => notify(messageOf(error), true));
};
byId("dismiss").onclick = () => notify("");
byId("forget").onclick = forgetBestFocus;

async function poll() {
  for (;;) {
    await untilVisible();
    await refresh();
    await sleep(POLL_MS);
  }
}

byId("sections").prepend(new Calibration(enqueue).element);
poll();
viewer.run();
