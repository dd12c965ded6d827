// Picks a grey, for the white balance.

/** @typedef {import("./geometry.js").Place} Place */

export class GreyTool {
  /**
   * @param {import("./surface.js").Surface} surface
   * @param {(place: Place) => void} pick
   * @param {(value: string) => void} set Sets the gains.
   */
  constructor(surface, pick, set) {
    this.surface = surface;
    this.pick = pick;
    this.set = set;
    this.active = "spot";
    this.automatic = true;
    /** @type {Place | null} */
    this.spot = null;
  }

  /** @param {string} gains */
  show(gains) {
    this.automatic = gains === "auto";
  }

  shapes() {
    return [];
  }

  handles() {
    const place = this.spot || this.surface.inView([0.5, 0.5]);
    return [{id: "spot", kind: "spot", label: "The grey spot; Enter picks it", place,
      grab: () => (/** @type {Place} */ to) => this.drag(place, to), press: () => this.tap(place)}];
  }

  actions() {
    return {"Auto": !this.automatic && (() => this.set("auto"))};
  }

  hint() {
    return this.automatic ? "Pick something grey or white." : "The balance is fixed. Auto follows the light again.";
  }

  /** @param {Place} place */
  tap(place) {
    this.spot = place;
    this.pick(place);
  }

  /**
   * @param {Place} _
   * @param {Place} to
   */
  drag(_, to) {
    this.spot = to;
  }

  /** @param {boolean} byKey */
  drop(byKey) {
    if (this.spot && !byKey) this.pick(this.spot);
  }
}
