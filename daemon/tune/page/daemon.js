// Addresses are relative, so that each carries the token in the page's own.

/**
 * @typedef {object} Param
 * @property {string} name
 * @property {"number" | "integer" | "boolean" | "choice" | "numbers" | "size" | "rate" | "text" | "polygons"} type
 * @property {string} value
 * @property {string} origin
 * @property {{value: string, origin: string}} [saved] What an unsaved value has replaced.
 * @property {string} help
 * @property {number} min
 * @property {number} max
 * @property {boolean} odd
 * @property {string[]} choices
 * @property {boolean} auto
 * @property {"live" | "rebuild" | "restart"} change
 */

/** @typedef {{name: string, type: string, kind: string, summary: string, params: Param[]}} Section */
/** @typedef {{name: string, ms: number}} Pass */

/**
 * @typedef {object} Status
 * @property {string} state
 * @property {string} activity
 * @property {string} device
 * @property {string} last_error
 * @property {number} dropped
 * @property {number} fps
 * @property {number} latency_ms
 * @property {number} exposure_ms
 * @property {number} analogue_gain
 * @property {number} digital_gain
 * @property {number} kelvin
 * @property {number} lux
 * @property {number} flicker_hz
 * @property {"day" | "night"} day_night
 * @property {{state: string, position: number} | null} focus Null with no focus motor.
 * @property {Pass[]} passes
 * @property {Record<string, string>} auto What each setting that is at "auto" comes to.
 * @property {string[]} shed
 */

/**
 * @typedef {object} FrameFacts
 * @property {number[]} size The whole picture's width and height.
 * @property {number[]} region The left, top, width and height of the part that was sent.
 * @property {number[][]} histogram For red, green and blue.
 * @property {number} clipped
 * @property {number} focus
 * @property {boolean} has_motion
 */

/**
 * @param {string} address
 * @param {RequestInit} options
 */
async function ask(address, options = {}) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("ispd tune does not answer. If it was started again, open the new address that it printed.");
  });
  if (!response.ok) throw new Error((await response.text()).trim() || response.statusText);
  return response;
}

/**
 * @param {string} name
 * @param {object} details
 */
export async function command(name, details = {}) {
  const body = JSON.stringify({command: name, ...details});
  return (await ask("command", {method: "POST", headers: {"Content-Type": "application/json"}, body})).json();
}

/**
 * @param {Record<string, string | number>} wish
 * @returns {Promise<{picture: ImageBitmap, facts: FrameFacts} | null>} Null if no frame came in time.
 */
export async function nextFrame(wish) {
  const query = new URLSearchParams(Object.entries(wish).map(([key, value]) => [key, String(value)]));
  const response = await ask(`frame?${query}`);
  const facts = response.headers.get("Frame-Facts");
  return facts ? {picture: await createImageBitmap(await response.blob()), facts: JSON.parse(facts)} : null;
}

/** The picture at its full size. */
export async function snapshot() {
  return (await ask("snapshot.jpg")).blob();
}
