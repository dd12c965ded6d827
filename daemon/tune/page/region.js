// Edits a rectangle on the sensor: what AE meters, or what AF focuses on.

import {between} from "./geometry.js";

/** @typedef {import("./geometry.js").Place} Place */

/** As a share of the frame. The daemon refuses less than half of it. */
const LEAST_SIDE = 0.02;

export class RegionTool {
  /**
   * @param {string} purpose What the region is for, to end a sentence with.
   * @param {number[]} usual What "auto" stands for.
   * @param {(value: string) => void} set
   * @param {Record<string, () => void>} more Further actions.
   */
  constructor(purpose, usual, set, more = {}) {
    this.purpose = purpose;
    this.usual = usual;
    this.set = set;
    this.more = more;
    this.active = "whole";
    /** @type {number[] | null} Its left, top, width and height, unless it is automatic. */
    this.region = null;
  }

  /** @param {string} value */
  show(value) {
    this.region = value === "auto" ? null : JSON.parse(value);
  }

  corners() {
    const [left, top, width, height] = this.region || this.usual;
    return [[left, top], [left + width, top], [left + width, top + height], [left, top + height]];
  }

  shapes() {
    return [{corners: this.corners(), kind: this.region ? "region" : "region draft"}];
  }

  handles() {
    const corners = this.corners();
    const whole = {id: "whole", kind: "whole", label: "The whole region", place: between(corners[0], corners[2]),
      grab: () => (/** @type {Place} */ to) => this.centre(to)};
    // While it is automatic, a drag from the middle draws a region.
    return [...(this.region ? [whole] : []), ...corners.map((place, index) => ({
      id: `corner ${index}`, kind: "corner", label: `Corner ${index + 1}`, place,
      grab: () => (/** @type {Place} */ to) => this.drag(corners[(index + 2) % 4], to)}))];
  }

  actions() {
    return {...this.more, "Centre": () => this.tap([0.5, 0.5]),
      "Auto": this.region !== null && (() => this.set("auto"))};
  }

  hint() {
    return `Drag over what to ${this.purpose}.`;
  }

  /** @param {Place} middle */
  centre(middle) {
    const size = this.region ? this.region.slice(2) : [0.25, 0.25];
    this.region = [...size.map((side, axis) => Math.min(Math.max(middle[axis] - side / 2, 0), 1 - side)), ...size];
  }

  /** @param {Place} place */
  tap(place) {
    this.centre(place);
    this.drop();
  }

  /**
   * @param {Place} from
   * @param {Place} to
   */
  drag(from, to) {
    this.region = [0, 0, ...from.map((value, axis) => Math.max(Math.abs(to[axis] - value), LEAST_SIDE))];
    this.centre(between(from, to));
  }

  drop() {
    if (this.region) this.set(JSON.stringify(this.region.map((share) => Number(share.toFixed(4)))));
  }
}
