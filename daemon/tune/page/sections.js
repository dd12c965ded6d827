// The stages and other sections, each with its switch, cost and parameters.

import {byId, make, notify, prose} from "./dom.js";
import {paramRow, switchEditor} from "./param.js";

/** @typedef {import("./daemon.js").Param} Param */
/** @typedef {import("./daemon.js").Pass} Pass */
/** @typedef {import("./daemon.js").Section} Section */
/** @typedef {(key: string, value: string) => Promise<string>} Send Gives the reason for a refusal, or nothing. */

const GROUPS = {stage: "Stages", section: "General", source: "Source", sink: "Sinks"};

/**
 * A pass is named as in "demosaic+tone (chroma)". Stages that are fused share its time.
 * @param {string} name
 * @param {Pass[]} passes
 * @param {string[]} stages
 */
function costOf(name, passes, stages) {
  const partsOf = (/** @type {Pass} */ pass) => pass.name.replace(/ \(.*/, "").split("+");
  const own = passes.filter((pass) => partsOf(pass).includes(name));
  const ms = own.reduce((sum, pass) => sum + pass.ms, 0);
  if (ms === 0) return "";
  const shared = own.flatMap(partsOf).some((part) => part !== name && stages.includes(part));
  return `${shared ? "shares " : ""}${ms.toFixed(ms < 1 ? 2 : 1)} ms`;
}

/**
 * @param {Section} section
 * @param {Send} send
 */
function sectionCard(section, send) {
  const cost = make("span", {className: "cost"});
  const summary = make("summary", {}, make("b", {}, section.name), cost);
  const element = make("details", {}, summary);
  element.dataset.section = section.name;
  if (section.summary) element.append(make("p", {}, ...prose(section.summary)));

  const shows = section.params.map((param) => {
    const key = `${section.name}.${param.name}`;
    if (param.name !== "enabled") {
      const row = paramRow(key, param, (value) => send(key, value));
      element.append(row.element);
      return row.show;
    }
    const editor = switchEditor(async (value) => notify(await send(key, value), true));
    editor.field.id = key;
    editor.field.setAttribute("aria-label", key);
    summary.append(editor.field);
    return (/** @type {Param} */ {value, origin}) => {
      editor.show(value);
      editor.field.title = `This switch's origin: ${origin}`;
      element.classList.toggle("off", value !== "true");
    };
  });

  return {element, cost, show(/** @type {Section} */ {params}, /** @type {Record<string, string>} */ resolved) {
    params.forEach((param, index) => shows[index](param, resolved[`${section.name}.${param.name}`]));
    element.classList.toggle("unsaved", params.some((param) => param.origin === "live"));
  }};
}

export class SectionList {
  /** @param {Send} send */
  constructor(send) {
    this.send = send;
    this.shape = "";
    /** @type {ReturnType<typeof sectionCard>[]} */
    this.cards = [];
  }

  /**
   * @param {Section[]} sections
   * @param {Pass[]} passes
   * @param {Record<string, string>} resolved
   */
  show(sections, passes, resolved) {
    // Controls are kept for as long as they can be, since one may be in someone's hand.
    const shape = JSON.stringify(sections, (key, value) => (key === "value" || key === "origin" ? null : value));
    if (shape !== this.shape) this.build(sections);
    this.shape = shape;
    const stages = sections.filter(({kind}) => kind === "stage").map(({name}) => name);
    sections.forEach((section, index) => {
      this.cards[index].show(section, resolved);
      this.cards[index].cost.textContent = costOf(section.name, passes, stages);
    });
  }

  /** @param {Section[]} sections */
  build(sections) {
    const open = this.cards.filter(({element}) => element.open).map(({element}) => element.dataset.section);
    if (this.cards.length === 0) open.push("tone");
    this.cards = sections.map((section) => sectionCard(section, this.send));
    for (const {element} of this.cards) element.open = open.includes(element.dataset.section);
    byId("cards").replaceChildren(...Object.entries(GROUPS).flatMap(([kind, title]) => {
      const members = this.cards.filter((_, index) => sections[index].kind === kind);
      return members.length === 0 ? [] : [make("h2", {}, title), ...members.map(({element}) => element)];
    }));
  }
}
