// Draws and edits privacy masks.

import {between, clamped} from "./geometry.js";

/** @typedef {import("./geometry.js").Place} Place */
/** @typedef {import("./surface.js").Handle} Handle */

/** The daemon's limit. */
const MOST_CORNERS = 64;
/** On a shorter edge, a handle in the middle would be in the way of the corners'. */
const LONG_EDGE_PIXELS = 70;

/**
 * The two corners of the box around a polygon.
 * @param {Place[]} corners
 */
function boundsOf(corners) {
  return [Math.min, Math.max].map((extreme) => [0, 1].map((axis) => extreme(...corners.map((at) => at[axis]))));
}

export class MaskTool {
  /**
   * @param {import("./surface.js").Surface} surface
   * @param {(value: string) => void} set
   */
  constructor(surface, set) {
    this.surface = surface;
    this.set = set;
    this.active = "";
    /** @type {Place[][]} As the daemon has them. */
    this.masks = [];
    /** Which of them is being edited, or -1. */
    this.chosen = -1;
    /** @type {Place[]} That one's corners, without those that only keep its edges straight behind dewarp. */
    this.corners = [];
    /** @type {Place[]} The corners so far of one that is being drawn. */
    this.draft = [];
  }

  /** @param {string} value */
  show(value) {
    const masks = JSON.parse(value);
    if (JSON.stringify(masks) === JSON.stringify(this.masks)) return;
    const {chosen} = this;
    const same = masks.length === this.masks.length;
    this.masks = masks;
    this.choose(same ? chosen : -1);
  }

  /** @param {number} index */
  choose(index) {
    this.chosen = index;
    this.corners = index < 0 ? [] : this.surface.geometry.simplified(this.masks[index]);
  }

  /**
   * Gives the chosen mask these corners, or makes a new one of them.
   * @param {Place[]} corners
   */
  reshape(corners) {
    if (this.chosen < 0) this.chosen = this.masks.length;
    this.corners = corners;
    this.masks[this.chosen] = this.surface.geometry.straightened(corners, MOST_CORNERS).map(
      (corner) => corner.map((share) => Number(share.toFixed(4))));
  }

  shapes() {
    return [...this.masks.map((corners, index) => ({corners, kind: index === this.chosen ? "mask chosen" : "mask"})),
      {corners: this.surface.geometry.straightened(this.draft, MOST_CORNERS), kind: "mask draft"}];
  }

  /** @returns {Handle[]} */
  handles() {
    if (this.draft.length > 0) {
      return this.draft.map((place, index) => ({
        id: `draft ${index}`, kind: "corner", label: `Corner ${index + 1}; Enter finishes the mask`, place,
        grab: () => (to) => this.draft.splice(index, 1, to), press: () => this.finish()}));
    }
    return this.masks.flatMap((mask, index) =>
      [this.wholeHandle(mask, index), ...(index === this.chosen ? this.cornerHandles() : [])]);
  }

  /**
   * @param {Place[]} mask
   * @param {number} index
   * @returns {Handle}
   */
  wholeHandle(mask, index) {
    const [low, high] = boundsOf(mask);
    const place = between(low, high);
    const grab = () => {
      this.choose(index);
      const {corners} = this;
      return (/** @type {Place} */ to) => {
        const shift = to.map((value, axis) => Math.min(Math.max(value - place[axis], -low[axis]), 1 - high[axis]));
        this.reshape(corners.map((corner) => clamped(corner.map((value, axis) => value + shift[axis]))));
      };
    };
    return {id: `mask ${index}`, kind: "whole", label: `Mask ${index + 1}`, place, grab,
      press: () => this.choose(index)};
  }

  /** @returns {Handle[]} */
  cornerHandles() {
    const mover = (/** @type {number} */ index) => (/** @type {Place} */ to) =>
      this.reshape(this.corners.map((corner, other) => (other === index ? to : corner)));
    return this.corners.flatMap((place, index, corners) => {
      const own = {id: `corner ${index}`, kind: "corner", label: `Corner ${index + 1}`, place,
        grab: () => mover(index)};
      const next = corners[(index + 1) % corners.length];
      if (corners.length >= MOST_CORNERS || this.surface.gap(place, next) < LONG_EDGE_PIXELS) return [own];
      const middle = this.surface.geometry.halfway(place, next);
      const insert = () => {
        this.corners = [...corners.slice(0, index + 1), middle, ...corners.slice(index + 1)];
        this.active = `corner ${index + 1}`;
        return mover(index + 1);
      };
      return [own, {id: `edge ${index}`, kind: "edge", label: `Add a corner after corner ${index + 1}`,
        place: middle, grab: insert, press: insert}];
    });
  }

  /** The index of the corner that has the keys, or -1. */
  activeCorner() {
    return this.corners.findIndex((_, index) => this.active === `corner ${index}`);
  }

  /** @returns {Record<string, (() => void) | false>} */
  actions() {
    if (this.draft.length > 0)
      return {"Finish": this.draft.length >= 3 && (() => this.finish()), "Cancel": () => this.key("Escape")};
    return {
      "Add": () => {
        this.drag(this.surface.inView([0.35, 0.3]), this.surface.inView([0.65, 0.7]));
        this.drop();
      },
      "Delete corner": this.activeCorner() >= 0 && this.corners.length > 3 && (() => this.deleteCorner()),
      "Delete mask": this.chosen >= 0 && (() => this.deleteMask()),
    };
  }

  hint() {
    if (this.draft.length > 0) return "Pick more corners, and then the first again.";
    return this.chosen < 0 ? "Drag a box to hide, or pick its corners one by one." : "Drag a corner, or + to add one.";
  }

  /** @param {Place} place */
  tap(place) {
    if (this.chosen >= 0) {
      this.choose(-1);
    } else if (this.draft.length < MOST_CORNERS) {
      this.active = `draft ${this.draft.length}`;
      this.draft.push(place);
    }
  }

  /**
   * @param {Place} from
   * @param {Place} to
   */
  drag(from, to) {
    if (this.draft.length > 0) return;
    if (this.active !== "box") this.choose(-1);
    this.active = "box";
    const {geometry} = this.surface;
    const [[left, top], [right, bottom]] = [from, to].map((place) => geometry.fromSensor(place));
    this.reshape([from, geometry.toSensor([right, top]), to, geometry.toSensor([left, bottom])]);
  }

  drop() {
    if (this.draft.length > 0) return;
    if (this.active === "box") this.active = `mask ${this.chosen}`;
    this.set(JSON.stringify(this.masks));
  }

  finish() {
    if (this.draft.length < 3) return;
    this.reshape(this.draft.splice(0));
    this.active = `mask ${this.chosen}`;
    this.drop();
  }

  deleteCorner() {
    const index = this.activeCorner();
    if (this.corners.length <= 3) return;
    this.reshape(this.corners.filter((_, other) => other !== index));
    this.active = `corner ${Math.max(index - 1, 0)}`;
    this.drop();
  }

  deleteMask() {
    this.masks.splice(this.chosen, 1);
    this.choose(-1);
    this.active = "";
    this.drop();
  }

  /** @param {string} key */
  key(key) {
    if (key === "Escape") {
      this.draft = [];
      this.choose(-1);
      return true;
    }
    if (key !== "Delete" && key !== "Backspace") return false;
    const focused = this.masks.findIndex((_, index) => this.active === `mask ${index}`);
    if (this.draft.length > 0) {
      this.draft.pop();
      this.active = `draft ${this.draft.length - 1}`;
    } else if (this.activeCorner() >= 0) {
      this.deleteCorner();
    } else if (focused >= 0) {
      this.choose(focused);
      this.deleteMask();
    }
    return true;
  }
}
