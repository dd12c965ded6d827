// Draws a tool's shapes and handles over the preview, and gives it the pointer and the keys. Tools know only
// places on the sensor.

import {byId, make} from "./dom.js";
import {Geometry, clamped, isWithin} from "./geometry.js";

/** @typedef {import("./geometry.js").Place} Place */

/**
 * @typedef {object} Handle
 * @property {string} id
 * @property {string} kind Its look.
 * @property {string} label
 * @property {Place} place
 * @property {() => (to: Place) => void} grab Starts a move.
 * @property {() => void} [press]
 */

/**
 * @typedef {object} Tool
 * @property {string} active The handle that has the keys.
 * @property {() => {corners: Place[], kind: string}[]} shapes
 * @property {() => Handle[]} handles
 * @property {() => Record<string, (() => void) | false>} actions By their labels; false for one that is off.
 * @property {() => string} hint
 * @property {(place: Place) => void} tap
 * @property {(from: Place, to: Place) => void} drag From a place that has no handle.
 * @property {(byKey: boolean) => void} drop Ends a drag or a move.
 * @property {(key: string) => boolean} [key] Returns whether it has used the key.
 */

/** @type {Record<string, number[]>} */
const ARROWS = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};
/** On the screen. A finger cannot start as near to the edge as a mouse can. */
const SNAP_PIXELS = {mouse: 6, finger: 12};
const DRAG_PIXELS = 4;

/**
 * Makes `parent` hold a button for each key. Those that it has stay, since one may have the focus.
 * @param {HTMLElement} parent
 * @param {string[]} keys
 */
function buttonsFor(parent, keys) {
  const known = new Map([...parent.querySelectorAll("button")].map((button) => [button.value, button]));
  for (const [key, button] of known) if (!keys.includes(key)) button.remove();
  return keys.map((key, index) => {
    const button = known.get(key) || make("button", {value: key});
    if (parent.children[index] !== button) parent.insertBefore(button, parent.children[index] || null);
    return button;
  });
}

export class Surface {
  constructor() {
    /** @type {Tool | null} */
    this.tool = null;
    /** Of the view on show. */
    this.geometry = new Geometry();
    /** The left, top, width and height of the part of the picture that is on show, as shares of it. */
    this.window = [0, 0, 1, 1];
    this.dragging = false;
    byId("surface").onpointerdown = (event) => this.follow(event);
    byId("viewer").onkeydown = (event) => {
      if (!this.tool || event.ctrlKey || event.metaKey || event.altKey || !this.takeKey(this.tool, event)) return;
      event.preventDefault();
      this.draw(true);
    };
  }

  /**
   * From the preview's corner, in the screen's pixels.
   * @param {Place} place In the picture.
   */
  onScreen(place) {
    const {clientWidth, clientHeight} = byId("surface");
    return [clientWidth, clientHeight].map(
      (length, axis) => length * (place[axis] - this.window[axis]) / this.window[axis + 2]);
  }

  /**
   * The other way, and on to the sensor. Near the picture's edge it goes past it, so that no sliver is left.
   * @param {number[]} pixel
   */
  onSensor(pixel) {
    const {clientWidth, clientHeight} = byId("surface");
    const snap = SNAP_PIXELS[matchMedia("(pointer: coarse)").matches ? "finger" : "mouse"];
    return this.geometry.toSensor([clientWidth, clientHeight].map((length, axis) => {
      const step = this.window[axis + 2] / length;
      const share = this.window[axis] + pixel[axis] * step;
      if (share < snap * step) return -0.01;
      return share > 1 - snap * step ? 1.01 : share;
    }));
  }

  /**
   * The sensor's place under a part of what is on show.
   * @param {Place} shares
   */
  inView(shares) {
    return this.geometry.toSensor(shares.map((share, axis) => this.window[axis] + share * this.window[axis + 2]));
  }

  /**
   * How far apart two places are on the screen.
   * @param {Place[]} places
   */
  gap(...places) {
    const [[ax, ay], [bx, by]] = places.map((place) => this.onScreen(this.geometry.fromSensor(place)));
    return Math.hypot(bx - ax, by - ay);
  }

  /** @param {Handle} handle */
  pixelOf({place}) {
    return this.onScreen(clamped(this.geometry.fromSensor(place)));
  }

  /** @param {EventTarget | null} target */
  handleAt(target) {
    const isHandle = target instanceof HTMLButtonElement && byId("handles").contains(target);
    return isHandle && this.tool ? this.tool.handles().find(({id}) => id === target.value) : undefined;
  }

  /** @param {PointerEvent} down */
  follow(down) {
    const {tool} = this;
    if (!tool || down.button !== 0 || !down.isPrimary) return;
    down.stopPropagation();
    const surface = byId("surface");
    const box = surface.getBoundingClientRect();
    const handle = this.handleAt(down.target);
    const start = handle ? this.pixelOf(handle) : [down.clientX - box.left, down.clientY - box.top];
    /** @type {((to: Place) => void) | null} */
    let move = null;
    if (handle) tool.active = handle.id;
    this.dragging = true;
    surface.setPointerCapture(down.pointerId);
    surface.onpointermove = (event) => {
      const [x, y] = [event.clientX - down.clientX, event.clientY - down.clientY];
      if (event.pointerId !== down.pointerId || (!move && Math.hypot(x, y) < DRAG_PIXELS)) return;
      move = move || (handle ? handle.grab() : (to) => tool.drag(this.onSensor(start), to));
      move(this.onSensor([start[0] + x, start[1] + y]));
      this.draw();
    };
    surface.onpointerup = (event) => {
      if (move || event.pointerId !== down.pointerId) return;
      if (!handle) tool.tap(this.onSensor(start));
      else if (handle.press) handle.press();
    };
    // This also ends a drag that the browser cancels, so that what is drawn is what the camera has.
    surface.onlostpointercapture = (event) => {
      if (event.target !== surface || event.pointerId !== down.pointerId) return;
      surface.onpointermove = surface.onpointerup = surface.onlostpointercapture = null;
      this.dragging = false;
      if (move) tool.drop(false);
      this.draw(true);
    };
  }

  /**
   * @param {Tool} tool
   * @param {KeyboardEvent} event
   */
  takeKey(tool, {key, shiftKey, target}) {
    const handle = this.handleAt(target);
    if (handle) tool.active = handle.id;
    if (handle && key in ARROWS) {
      const from = clamped(this.geometry.fromSensor(handle.place));
      const to = from.map((share, axis) => share + ARROWS[key][axis] * this.window[axis + 2] / (shiftKey ? 500 : 100));
      handle.grab()(this.geometry.toSensor(to));
      tool.drop(true);
      return true;
    }
    if (handle && handle.press && (key === "Enter" || key === " ")) {
      handle.press();
      return true;
    }
    return Boolean(tool.key && tool.key(key));
  }

  /** @param {boolean} takesFocus Whether the active handle is to get the keys. */
  draw(takesFocus = false) {
    const {tool} = this;
    byId("surface").hidden = !tool;
    byId("shapes").replaceChildren(...(tool ? tool.shapes() : []).map(({corners, kind}) => {
      const polygon = document.createElementNS("http://www.w3.org/2000/svg", "polygon");
      polygon.setAttribute("class", kind);
      polygon.setAttribute("points", this.geometry.outline(corners).map((place) => this.onScreen(place)).join(" "));
      return polygon;
    }));

    const handles = (tool ? tool.handles() : []).filter(({place}) => isWithin(this.geometry.fromSensor(place), 0.2));
    buttonsFor(byId("handles"), handles.map(({id}) => id)).forEach((button, index) => {
      const handle = handles[index];
      const [x, y] = this.pixelOf(handle);
      const active = tool !== null && tool.active === handle.id;
      button.className = `${handle.kind}${active ? " active" : ""}`;
      button.setAttribute("aria-label", handle.label);
      Object.assign(button.style, {left: `${x}px`, top: `${y}px`});
      if (active && takesFocus) button.focus({preventScroll: true});
    });

    const actions = Object.entries(tool ? tool.actions() : {});
    buttonsFor(byId("actions"), actions.map(([label]) => label)).forEach((button, index) => {
      const [label, run] = actions[index];
      if (button.textContent !== label) button.textContent = label;
      button.disabled = !run;
      button.onclick = () => {
        if (run) run();
        this.draw(true);
      };
    });
    if (tool) byId("hint").textContent = tool.hint();
  }
}
