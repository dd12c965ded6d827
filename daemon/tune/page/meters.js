// The histogram, the focus figure and the camera's readings.

import {byId, make} from "./dom.js";

/** @typedef {import("./daemon.js").FrameFacts} FrameFacts */
/** @typedef {import("./daemon.js").Status} Status */

let bestFocus = 0;

export function forgetBestFocus() {
  bestFocus = 0;
}

/** @param {number[][]} channels */
function drawHistogram(channels) {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("histogram"));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const {width, height} = canvas;
  // A spike of clipped pixels at either end would flatten the rest.
  const tallest = Math.max(1, ...channels.flatMap((bins) => bins.slice(1, -1)));
  pen.clearRect(0, 0, width, height);
  pen.globalCompositeOperation = "lighter";
  channels.forEach((bins, channel) => {
    pen.fillStyle = ["#901818", "#087020", "#102890"][channel];
    pen.beginPath();
    pen.moveTo(0, height);
    bins.forEach((count, bin) =>
      pen.lineTo(width * bin / (bins.length - 1), height * (1 - Math.sqrt(count / tallest))));
    pen.lineTo(width, height);
    pen.fill();
  });
}

/** @param {FrameFacts} facts */
export function showFrameFacts({histogram, clipped, focus}) {
  drawHistogram(histogram);
  byId("clipped").textContent = `${(100 * clipped).toFixed(1)}% clipped`;
  bestFocus = Math.max(bestFocus, focus);
  byId("focus").textContent = focus.toFixed(1);
  byId("best").textContent = `best ${bestFocus.toFixed(1)}`;
  byId("nearness").setAttribute("value", String(bestFocus > 0 ? focus / bestFocus : 0));
}

/** @param {string} state */
export function showState(state) {
  byId("state").textContent = byId("state").dataset.state = state;
  document.body.classList.toggle("offline", state === "offline");
}

/** @param {Status} status */
export function showStatus(status) {
  const reading = (/** @type {number} */ value, /** @type {number} */ digits, /** @type {string} */ unit) =>
    (value ? value.toFixed(digits) + unit : "\u2013");
  const facts = {
    "Rate": reading(status.fps, 1, " fps"),
    "Latency": reading(status.latency_ms, 0, " ms"),
    "Passes": reading((status.passes || []).reduce((sum, pass) => sum + pass.ms, 0), 1, " ms"),
    "Dropped": String(status.dropped),
    "Exposure": reading(status.exposure_ms, 1, " ms"),
    "Gain": reading(status.analogue_gain, 1, "\u00d7"),
    "Digital gain": reading(status.digital_gain, 2, "\u00d7"),
    "Light": reading(status.kelvin, 0, " K"),
    "Illuminance": reading(status.lux, status.lux < 10 ? 1 : 0, " lux"),
    "Flicker": reading(status.flicker_hz, 0, " Hz"),
    "Mode": status.day_night,
    ...(status.focus && {"AF": `${status.focus.state} ${status.focus.position.toFixed(2)}`}),
  };
  showState(status.state);
  byId("device").textContent = status.device;
  byId("facts").replaceChildren(...Object.entries(facts).map(
    ([name, value]) => make("div", {}, make("dt", {}, name), make("dd", {}, value))));
  byId("trouble").textContent = [
    status.state === "waiting" ? status.activity : "",
    status.shed.length > 0 ? `To keep up: ${status.shed.join(", ")}` : "",
    status.last_error ? `Last error: ${status.last_error}` : "",
  ].filter(Boolean).join(" \u00b7 ");
}
