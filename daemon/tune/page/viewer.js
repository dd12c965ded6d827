// The preview: its views and its zoom.

import {nextFrame} from "./daemon.js";
import {byId, messageOf, segments, sleep, untilVisible} from "./dom.js";
import {forgetBestFocus, showFrameFacts} from "./meters.js";

/** At most 15 frames a second, to spare the camera's processor and the link. */
const FRAME_MS = 66;
const RETRY_MS = 500;
/** Each is a second without a frame, which a slow camera may take. */
const MISSES_TO_TELL = 3;
/** @type {Record<string, string[]>} The views that have two pictures. */
const SIDES = {split: ["before", "after"], saved: ["saved", "now"]};
/** Those in which a place is known on the sensor. */
const VIEWS_FOR_TOOLS = ["after", "raw"];

/**
 * @param {number} value
 * @param {number} margin
 */
function withinUnit(value, margin = 0) {
  return Math.min(Math.max(value, margin), 1 - margin);
}

export class Viewer {
  /** @param {import("./toolbox.js").Toolbox} toolbox */
  constructor(toolbox) {
    this.toolbox = toolbox;
    /** In words, from the saved settings. */
    this.differences = "";
    this.view = "";
    /** The screen's pixels for each of the picture's; 0 fits it. */
    this.zoom = 0;
    this.centre = [0.5, 0.5];
    this.split = 0.5;
    this.misses = 0;
    /** @type {import("./daemon.js").FrameFacts | null} Of the frame on show, if that is of this view. */
    this.facts = null;

    this.chooseView = segments("views", (view) => {
      if (!VIEWS_FOR_TOOLS.includes(view)) toolbox.choose("");
      this.view = view;
      this.facts = null;
      this.drawOverlay();
    });
    segments("zooms", (zoom) => {
      this.zoom = Number(zoom);
      this.drawOverlay();
    });
    this.followPointer();
    byId("divider").onkeydown = ({key}) => {
      this.split = withinUnit(this.split + (key === "ArrowLeft" ? -0.05 : key === "ArrowRight" ? 0.05 : 0), 0.02);
      this.drawOverlay();
    };
  }

  /** Changes to a view that tools work in. */
  suitTools() {
    if (!VIEWS_FOR_TOOLS.includes(this.view)) this.chooseView("after");
  }

  async run() {
    for (;;) {
      await untilVisible();
      const pause = sleep(FRAME_MS);
      try {
        await this.showNext();
      } catch (error) {
        byId("curtain").textContent = messageOf(error);
        await sleep(RETRY_MS);
      }
      await pause;
    }
  }

  async showNext() {
    const {view, zoom, split, centre: [x, y]} = this;
    const {clientWidth, clientHeight} = byId("stage");
    const density = devicePixelRatio / (zoom || 1);
    const frame = await nextFrame({view, zoomed: zoom > 0 ? 1 : 0, split, x, y,
      width: Math.floor(clientWidth * density), height: Math.floor(clientHeight * density)});
    this.misses = frame ? 0 : this.misses + 1;
    if (frame) byId("curtain").textContent = "";
    else if (this.misses >= MISSES_TO_TELL) byId("curtain").textContent = "Waiting for a frame";
    if (!frame) return;

    const {picture, facts} = frame;
    const canvas = /** @type {HTMLCanvasElement} */ (byId("preview"));
    Object.assign(canvas, {width: picture.width, height: picture.height});
    /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")).drawImage(picture, 0, 0);
    picture.close();
    const scale = zoom > 0 ? 1 / density : Math.min(clientWidth / canvas.width, clientHeight / canvas.height);
    Object.assign(byId("picture").style, {width: `${canvas.width * scale}px`, height: `${canvas.height * scale}px`});

    // Figures from different parts of the picture do not compare.
    if (!this.facts || String(facts.region) !== String(this.facts.region)) forgetBestFocus();
    this.facts = view === this.view ? facts : null;
    showFrameFacts(facts);
    this.toolbox.showFrame(facts, view === "raw");
    this.drawOverlay();
  }

  followPointer() {
    const picture = byId("picture");
    picture.onpointerdown = (down) => {
      if (!this.facts || down.button !== 0) return;
      const {size, region} = this.facts;
      const box = picture.getBoundingClientRect();
      const pixelAt = (/** @type {PointerEvent} */ event) => [
        region[0] + (event.clientX - box.left) / box.width * region[2],
        region[1] + (event.clientY - box.top) / box.height * region[3]];
      const start = pixelAt(down);
      const onDivider = byId("divider").contains(/** @type {Node} */ (down.target));
      let dragged = onDivider;

      picture.setPointerCapture(down.pointerId);
      picture.onpointermove = (move) => {
        dragged = dragged || Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > 5;
        if (onDivider) {
          this.split = withinUnit((move.clientX - box.left) / box.width, 0.02);
          this.drawOverlay();
        } else if (dragged && this.zoom > 0) {
          this.centre = pixelAt(move).map((now, axis) =>
            withinUnit((region[axis] + region[axis + 2] / 2 + start[axis] - now) / size[axis]));
        }
      };
      picture.onpointerup = () => {
        if (dragged || this.zoom > 0) return;
        this.centre = start.map((place, axis) => withinUnit(place / size[axis]));
        byId("zooms").querySelectorAll("button")[1].click();
      };
    };
    picture.onlostpointercapture = () => {
      picture.onpointermove = picture.onpointerup = null;
    };
  }

  drawOverlay() {
    byId("picture").classList.toggle("zoomed", this.zoom > 0);
    const sides = SIDES[this.view];
    byId("divider").hidden = !sides;
    (sides || []).forEach((side, index) => (byId("divider").children[index].textContent = side));
    byId("divider").setAttribute("aria-valuenow", (100 * this.split).toFixed(0));
    byId("divider").style.left = `${100 * this.split}%`;
    if (!this.toolbox.chosen) byId("hint").textContent = this.hint();
  }

  hint() {
    if (this.view === "raw") return "The sensor's whole frame, as calibration sees it.";
    if (this.view === "motion")
      return this.facts && !this.facts.has_motion ? "There is no motion mask: it needs the tnr stage." :
        "Orange is change, which tnr does not average.";
    if (this.view === "saved") return this.differences;
    if (this.view === "split") return "Drag the line to compare.";
    return this.zoom > 0 ? "Drag to look around." : "Pick a spot to see it at 1:1.";
  }
}
