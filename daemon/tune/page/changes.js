// What differs from the saved settings, and the drop-in file that takes a camera's tuning to others.

import {byId, download, make} from "./dom.js";

/** @typedef {import("./daemon.js").Param} Param */
/** @typedef {import("./daemon.js").Section} Section */
/** @typedef {{key: string, param: Param, own: boolean}} Change */

const FILE_NAME = "50-tuning.yaml";
/** By type: what suits one camera's place, lens or light. Names, paths and devices are known by being text. */
const OWN = /^(privacy\..*|.*\.region|focus\.position|white_balance\.gains|dewarp\.(roll|pitch|yaw)|overlay\.text)$/;
const SHARED_TEXT = /^overlay\.(font|time_format)$/;

/** @param {Section[]} sections */
function allOf(sections) {
  const types = new Map(sections.map(({name, type}) => [name, type]));
  const stages = new Set(sections.filter(({kind}) => kind === "stage").map(({name}) => name));
  return sections.flatMap((section) => section.params.map((param) => {
    // What night changes is as much this camera's own as the same setting by day.
    const [name, rest] = param.name.startsWith("night.") ? param.name.split(".").slice(1) : [section.name, param.name];
    const byType = `${types.get(name)}.${rest}`;
    const own = OWN.test(byType) || (param.type === "text" && name === section.name && !SHARED_TEXT.test(byType));
    return {key: `${section.name}.${param.name}`, ofStage: stages.has(name), param, own};
  }));
}

/**
 * Says what the two sides of a comparison with the saved settings differ in.
 * @param {Section[]} sections
 */
export function differences(sections) {
  const changed = allOf(sections).filter(({param}) => param.saved && param.saved.value !== param.value);
  const keysOf = (/** @type {boolean} */ ofStages) =>
    changed.filter(({ofStage, key}) => ofStage === ofStages && key !== "privacy.drawn_at")
      .map(({key}) => key).join(", ");
  if (changed.length === 0) return "Nothing differs from the saved settings.";
  return [keysOf(true) && `Changed: ${keysOf(true)}.`, keysOf(false) && `Acting on both sides: ${keysOf(false)}.`]
    .join(" ");
}

/**
 * Whether a value was tuned here, saved or not, rather than given by the configuration.
 * @param {Param} param
 */
function isTuned({value, origin, saved}) {
  return (saved ? saved.origin : origin).startsWith("saved in ") || (saved !== undefined && saved.value !== value);
}

/** @param {Change[]} changes */
function dropIn(changes) {
  // JSON's strings are YAML's too.
  const scalar = (/** @type {string} */ text, /** @type {boolean} */ plain) => (plain ? text : JSON.stringify(text));
  return ["# From ispd tune. For NAME.yaml, put this in NAME.d/ beside it, and reload.", "version: 1", "set:",
    ...changes.map(({key, param: {type, value}}) =>
      `  ${scalar(key, /^[\w.]+$/.test(key))}: ${scalar(value, type !== "text")}`), ""].join("\n");
}

/**
 * Lets the user choose among the changes, and download them.
 * @param {Section[]} sections
 */
export function offerExport(sections) {
  const tuned = allOf(sections).filter(({param}) => isTuned(param));
  // Masks go together with the size that they were drawn at.
  const listed = tuned.filter(({key}) => key !== "privacy.drawn_at");
  const boxes = listed.map(({key, own}) => make("input", {type: "checkbox", name: key, checked: !own}));
  const chosen = () => tuned.filter(({key}) =>
    boxes.some(({name, checked}) => checked && name === key.replace("privacy.drawn_at", "privacy.masks")));
  const update = () => {
    byId("drop-in").textContent = chosen().length > 0 ? dropIn(chosen()) : "";
    byId("download").toggleAttribute("disabled", chosen().length === 0);
  };
  const group = (/** @type {boolean} */ own, /** @type {string} */ title) => {
    const rows = listed.flatMap(({key, own: isOwn}, index) =>
      (isOwn === own ? [make("label", {className: "line"}, boxes[index], key)] : []));
    return rows.length > 0 ? [make("h3", {}, title), ...rows] : [];
  };
  byId("choices").replaceChildren(...group(false, "For every camera"),
    ...group(true, "This camera's own. On others, these would replace theirs"),
    listed.length > 0 ? "" : "Nothing differs from the configuration's files yet.");
  byId("choices").onchange = update;
  byId("download").onclick = () => download(FILE_NAME, new Blob([dropIn(chosen())], {type: "application/yaml"}));
  const dialog = /** @type {HTMLDialogElement} */ (byId("exporting"));
  byId("close").onclick = () => dialog.close();
  update();
  dialog.showModal();
}
