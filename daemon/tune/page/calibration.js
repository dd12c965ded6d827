// Calibration, step by step: a dark frame, a flat field and a chart. The service measures, and keeps the profile.

import {command} from "./daemon.js";
import {make, messageOf} from "./dom.js";

/**
 * @typedef {object} Result
 * @property {string[]} findings
 * @property {string[]} warnings
 * @property {string} error_name
 * @property {number} before
 * @property {number} after
 * @property {string[]} overriding The keys that are set by hand, and so hide the result.
 * @property {string} picture Its address.
 */

const STEPS = [
  {subject: "dark", title: "Dark", gives: "Black level, read noise, and this unit's hot pixels.",
    task: "Cover the lens so that no light gets in."},
  {subject: "flat", title: "Flat", gives: "Lens shading. Repeat it in other lights to add them.",
    task: "Hold a diffuser or white paper against the lens, and light it evenly."},
  {subject: "chart", title: "Chart", gives: "Colours, and where grey lies. Repeat it in other lights to add them.",
    task: "Show the whole 24-patch chart, any way up, evenly lit and free of glare."},
];

/** @param {string} text */
function sentence(text) {
  return `${text[0].toUpperCase()}${text.slice(1)}.`;
}

export class Calibration {
  /** @param {(change: () => Promise<unknown>) => Promise<string>} enqueue Gives a refusal's reason, or nothing. */
  constructor(enqueue) {
    this.enqueue = enqueue;
    this.kelvin = make("input", {type: "text", id: "kelvin", inputMode: "numeric", placeholder: "auto"});
    this.steps = STEPS.map((step, index) => this.makeStep(step, index));
    this.remove = make("button", {id: "uncalibrate", className: "link", onclick: () => this.forget()},
      "Remove the calibration");
    this.problem = make("p", {className: "error"});
    this.controls = make("fieldset", {},
      make("p", {className: "help"}, "Take these in order. Each result acts at once, and stays after a restart."),
      make("div", {className: "param"},
        make("div", {className: "line"}, make("label", {htmlFor: "kelvin"}, "Light, in kelvin"),
          make("span", {className: "gap"}), this.kelvin),
        make("p", {className: "help"}, "On the flat field and the chart. If you leave it out, it is estimated.")),
      ...this.steps.map(({element}) => element),
      make("div", {className: "param"},
        make("div", {className: "line"},
          make("a", {id: "profile", href: "sensor.yaml", download: "sensor.yaml"}, "Download the profile"),
          make("span", {className: "gap"}), this.remove),
        make("p", {className: "help"}, "It suits every camera of this model: this unit's hot pixels stay here."),
        this.problem));
    this.element = make("details", {id: "calibration", ontoggle: () => this.refresh()},
      make("summary", {}, make("b", {}, "Calibration"), make("span", {className: "cost"}, "dark, flat, chart")),
      this.controls);
  }

  /**
   * @param {typeof STEPS[number]} step
   * @param {number} index
   */
  makeStep({subject, title, task, gives}, index) {
    const done = make("span", {className: "tag"});
    const outcome = make("div", {className: "outcome"});
    outcome.setAttribute("role", "status");
    const button = make("button", {onclick: () => this.measure(subject, outcome)}, "Measure");
    button.setAttribute("aria-label", `Measure ${subject}`);
    const element = make("div", {className: "param"},
      make("div", {className: "line"}, make("b", {}, `${index + 1}. ${title}`), done,
        make("span", {className: "gap"}), button),
      make("p", {}, task), make("p", {className: "help"}, gives), outcome);
    element.dataset.step = subject;
    return {subject, element, done, button, outcome};
  }

  /** Marks the steps that are done, and the next. */
  async refresh() {
    try {
      /** @type {{calibrated: Record<string, boolean>}} */
      const {calibrated} = await command("profile");
      const next = this.steps.find(({subject}) => !calibrated[subject]);
      for (const step of this.steps) {
        step.done.textContent = calibrated[step.subject] ? "done" : "";
        step.button.classList.toggle("primary", step === next);
      }
      this.remove.hidden = !Object.values(calibrated).includes(true);
      this.problem.textContent = "";
    } catch (error) {
      this.problem.textContent = messageOf(error);
    }
  }

  /**
   * Keeps the panel's controls off until the change is done.
   * @param {() => Promise<unknown>} change
   * @returns {Promise<string>} The reason for a refusal, or nothing.
   */
  async run(change) {
    this.controls.disabled = true;
    const refusal = await this.enqueue(change);
    await this.refresh();
    this.controls.disabled = false;
    return refusal;
  }

  /**
   * @param {string} subject
   * @param {HTMLElement} outcome
   */
  async measure(subject, outcome) {
    outcome.replaceChildren(make("p", {className: "help"}, "Measuring; hold still\u2026"), make("progress"));
    const temperature = (subject !== "dark" && this.kelvin.value.trim()) || "auto";
    const refusal = await this.run(async () =>
      outcome.replaceChildren(...this.describe(await command("calibrate", {subject, temperature}))));
    if (refusal) outcome.replaceChildren(make("p", {className: "error"}, sentence(refusal)));
  }

  /** @param {Result} result */
  describe({findings, warnings, error_name: name, before, after, overriding, picture}) {
    return [
      make("p", {className: "verdict"}, sentence(`${name}: ${before.toFixed(1)} before, ${after.toFixed(1)} after`)),
      make("a", {href: picture, target: "_blank"}, make("img", {src: picture, alt: "Before, and after"})),
      make("pre", {}, findings.join("\n")),
      ...warnings.map((warning) => make("p", {className: "warning"}, sentence(warning))),
      ...overriding.map((key) => this.offerAuto(key))];
  }

  /** @param {string} key */
  offerAuto(key) {
    const note = make("p", {className: "warning"}, `${key} is set by hand, which hides this result. `);
    note.append(make("button", {className: "link", onclick: async () => {
      note.textContent = await this.run(() => command("set", {values: {[key]: "auto"}})) ||
        `${key} is automatic now. Save to keep it so.`;
    }}, "Make it automatic"));
    return note;
  }

  async forget() {
    if (!confirm("Go back to the configuration's profile? The camera keeps a copy of this calibration.")) return;
    const refusal = await this.run(() => command("revert", {what: "calibration"}));
    if (refusal) this.problem.textContent = sentence(refusal);
    else for (const {outcome} of this.steps) outcome.replaceChildren();
  }
}
