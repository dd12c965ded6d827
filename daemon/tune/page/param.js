// One parameter's control, made from what the daemon says of it.

import {make, prose} from "./dom.js";

/** @typedef {import("./daemon.js").Param} Param */
/** @typedef {(value: string) => void} Setter */
/** @typedef {{inline: HTMLElement[], below: HTMLElement[], field: HTMLElement, show: Setter}} Editor */

/**
 * How a slider's travel maps to values. Wide ranges are bent, since their useful values are the low ones.
 * @param {Param} param
 * @returns {{min: number, max: number, step: number, value: (at: number) => number, at: (value: number) => number}}
 */
function scaleOf({type, min, max, odd}) {
  const whole = type === "integer";
  if (min > 0 && max / min >= 100 && !odd)
    return {min: 0, max: 1, step: 0.002, value: (at) => min * (max / min) ** at,
      at: (value) => Math.log(value / min) / Math.log(max / min)};
  if (min === 0 && max >= 64)
    return {min: 0, max: 1, step: 0.002, value: (at) => max * at ** 3, at: (value) => Math.cbrt(value / max)};
  return {min, max, step: whole ? (odd ? 2 : 1) : 0.01, value: (at) => at, at: (value) => value};
}

/**
 * @param {Param} param
 * @param {Setter} set
 * @returns {Editor}
 */
function textEditor(param, set) {
  const field = make("input", {type: "text", spellcheck: false, autocapitalize: "off", autocomplete: "off"});
  field.placeholder = param.auto ? "auto" : "";
  field.oninput = () => field.classList.add("typing");
  field.onblur = () => field.classList.remove("typing");
  field.onchange = () => {
    field.classList.remove("typing");
    set(field.value.trim() || field.placeholder);
  };
  return {inline: [], below: [field], field, show(value) {
    if (!field.classList.contains("typing")) field.value = value === field.placeholder ? "" : value;
  }};
}

/**
 * @param {Param} param
 * @param {Setter} set
 * @returns {Editor}
 */
function numberEditor(param, set) {
  const text = textEditor(param, set);
  const scale = scaleOf(param);
  const slider = make("input", {type: "range", min: `${scale.min}`, max: `${scale.max}`, step: `${scale.step}`});
  slider.setAttribute("aria-label", param.name);
  const chosen = () => {
    const value = scale.value(slider.valueAsNumber);
    const rounded = param.type === "integer" || value >= 100 ? Math.round(value) : Number(value.toPrecision(3));
    return String(Math.min(Math.max(rounded, param.min), param.max));
  };
  // A change that takes a compilation waits until the slider is let go.
  slider.oninput = () => {
    text.show(chosen());
    if (param.change === "live") set(chosen());
  };
  slider.onchange = () => set(chosen());
  return {inline: [text.field], below: [slider], field: text.field, show(value) {
    if (slider.matches(":active")) return;
    text.show(value);
    if (value !== chosen()) slider.valueAsNumber = value === "auto" ? scale.min : scale.at(Number(value));
  }};
}

/**
 * @param {Param} param
 * @param {Setter} set
 * @returns {Editor}
 */
function choiceEditor(param, set) {
  const field = make("select", {}, ...param.choices.map((choice) => new Option(choice, choice)));
  field.onchange = () => set(field.value);
  return {inline: [field], below: [], field, show(value) {
    if (field.value !== value) field.value = value;
  }};
}

/**
 * @param {Setter} set
 * @returns {Editor}
 */
export function switchEditor(set) {
  const field = make("input", {type: "checkbox"});
  field.setAttribute("role", "switch");
  field.onchange = () => set(String(field.checked));
  return {inline: [field], below: [], field, show(value) {
    field.checked = value === "true";
  }};
}

/**
 * @param {Param} param
 * @param {Setter} set
 */
function editorFor(param, set) {
  if (param.type === "number" || param.type === "integer") return numberEditor(param, set);
  if (param.type === "choice") return choiceEditor(param, set);
  return param.type === "boolean" ? switchEditor(set) : textEditor(param, set);
}

/** @param {string} origin */
function shortOrigin(origin) {
  if (origin === "default") return "";
  if (origin === "live") return "unsaved";
  return origin.startsWith("saved in ") ? "saved" : origin.replace(/^.*\//, "");
}

const CHANGE_HELP = {
  live: "",
  rebuild: "Takes a moment, while other kernels are built.",
  restart: "Needs a restart.",
};

/**
 * @param {string} key
 * @param {Param} param
 * @param {(value: string) => Promise<string>} send Gives the reason for a refusal, or nothing.
 * @returns {{element: HTMLElement, show: (param: Param, resolved?: string) => void}}
 */
export function paramRow(key, param, send) {
  const error = make("p", {className: "error"});
  error.setAttribute("role", "alert");
  /** @type {Setter} */
  const set = async (value) => {
    error.textContent = (await send(value)).replace(`live: ${key}: `, "");
  };
  const editor = editorFor(param, set);
  editor.field.id = key;
  const origin = make("span", {className: "tag"});
  const auto = make("button", {className: "auto", hidden: !param.auto || param.type === "choice"}, "auto");
  auto.onclick = () => set("auto");

  const line = make("div", {className: "line"}, make("label", {htmlFor: key, title: key}, param.name),
    make("span", {className: "tag", title: CHANGE_HELP[param.change]}, param.change === "live" ? "" : param.change),
    origin, make("span", {className: "gap"}), auto, ...editor.inline);
  const now = make("p", {className: "resolved"});
  const was = make("p", {className: "was"});
  const element = make("div", {className: "param"}, line, ...editor.below, now, was,
    make("p", {className: "help"}, ...prose(param.help)), error);
  element.dataset.key = key;

  return {element, show({value, origin: from, saved}, resolved) {
    editor.show(value);
    was.textContent = saved && saved.value !== value ? `Saved: ${saved.value || "none"}` : "";
    now.hidden = !resolved;
    const reading = `Auto is now ${resolved}`;
    // Text that stays can be selected and copied.
    if (now.textContent !== reading) now.textContent = resolved ? reading : "";
    element.classList.toggle("automatic", value === "auto");
    auto.setAttribute("aria-pressed", String(value === "auto"));
    origin.dataset.origin = from.split(" ")[0];
    origin.title = `This value's origin: ${from}`;
    origin.textContent = shortOrigin(from);
  }};
}
