// The tools that work on the preview, each tied to the setting that it edits.

import {command} from "./daemon.js";
import {byId, notify, segments} from "./dom.js";
import {Geometry} from "./geometry.js";
import {GreyTool} from "./grey.js";
import {MaskTool} from "./masks.js";
import {RegionTool} from "./region.js";
import {Surface} from "./surface.js";

/** @typedef {import("./daemon.js").Section} Section */

export class Toolbox {
  /**
   * @param {(key: string, value: string) => Promise<string>} send Gives the reason for a refusal, or nothing.
   * @param {(name: string, details: object, describe: (reply: Record<string, string>) => string) => void} act
   * @param {() => void} onChoice
   */
  constructor(send, act, onChoice) {
    this.surface = new Surface();
    /** @type {Geometry | null} */
    this.chainGeometry = null;
    this.showsRaw = false;
    /** @type {Record<string, string>} Each tool's setting. */
    this.keys = {grey: "", metering: "exposure.region", focus: "focus.region", masks: "privacy.masks"};

    const setter = (/** @type {string} */ name) => async (/** @type {string} */ value) => {
      const refusal = await send(this.keys[name], value);
      notify(refusal.replace(/^live: /, ""), true);
    };
    const pick = (/** @type {number[]} */ place) =>
      act("grey", {place}, ({key, gains}) => `${key} is now ${gains}, and no longer follows the light.`);
    /** @type {Record<string, GreyTool | RegionTool | MaskTool>} */
    this.tools = {
      grey: new GreyTool(this.surface, pick, setter("grey")),
      metering: new RegionTool("expose for", [0, 0, 1, 1], setter("metering")),
      focus: new RegionTool("focus on", [0.25, 0.25, 0.5, 0.5], setter("focus"),
        {"Focus now": () => act("focus", {}, () => "")}),
      masks: new MaskTool(this.surface, setter("masks")),
    };
    this.chosen = "";
    this.choose = segments("toolbox", (name) => {
      this.chosen = name;
      // The next show() hands the tool over, once the geometry is known.
      this.surface.tool = null;
      this.surface.draw();
      if (name) onChoice();
    });
  }

  /** Fetches the chain's geometry, if a tool needs it. */
  async fetchGeometry() {
    this.chainGeometry = this.chosen ? new Geometry(await command("geometry")) : null;
  }

  /**
   * @param {Section[]} sections
   * @param {import("./daemon.js").Status} status
   */
  show(sections, status) {
    if (this.surface.dragging) return;
    const values = new Map(sections.flatMap(({name, params}) =>
      params.map((param) => [`${name}.${param.name}`, param.value])));
    const balance = sections.find(
      ({name, type}) => type === "white_balance" && values.get(`${name}.enabled`) === "true");
    this.keys.grey = balance ? `${balance.name}.gains` : "";
    for (const button of byId("toolbox").querySelectorAll("button")) {
      const tool = this.tools[button.value];
      if (!tool) continue;
      const value = values.get(this.keys[button.value]);
      button.hidden = value === undefined || (button.value === "focus" && !status.focus);
      if (value !== undefined) tool.show(value);
      else if (button.value === this.chosen) this.choose("");
    }
    this.surface.tool = (this.chainGeometry && this.tools[this.chosen]) || null;
    this.draw();
  }

  /**
   * @param {import("./daemon.js").FrameFacts} facts Of the frame on show.
   * @param {boolean} raw
   */
  showFrame({size, region}, raw) {
    this.surface.window = region.map((pixels, index) => pixels / size[index % 2]);
    this.showsRaw = raw;
    this.draw();
  }

  draw() {
    this.surface.geometry = (!this.showsRaw && this.chainGeometry) || new Geometry();
    this.surface.draw();
  }
}
