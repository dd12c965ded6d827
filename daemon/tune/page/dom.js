// Whatever comes from a device or a file reaches the page through textContent, and so is never markup.

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * Help text, whose names are between backticks.
 * @param {string} text
 */
export function prose(text) {
  return text.split("`").map((part, index) => (index % 2 === 1 ? make("code", {}, part) : part));
}

/**
 * Makes a row of buttons of which one is pressed, and presses the first.
 * @param {string} id
 * @param {(value: string) => void} onChoice
 * @returns {(value: string) => void} Presses one.
 */
export function segments(id, onChoice) {
  const buttons = [...byId(id).querySelectorAll("button")];
  const choose = (/** @type {string} */ value) => {
    for (const button of buttons) button.setAttribute("aria-pressed", String(button.value === value));
    onChoice(value);
  };
  for (const button of buttons) button.onclick = () => choose(button.value);
  choose(buttons[0].value);
  return choose;
}

/**
 * @param {string} name
 * @param {Blob} contents
 */
export function download(name, contents) {
  const href = URL.createObjectURL(contents);
  make("a", {href, download: name}).click();
  // The browser may ask where to save it before it reads it.
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {number} ms */
export function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Waits while the page is out of sight, so that the camera does no work for it. */
export async function untilVisible() {
  while (document.hidden)
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, {once: true}));
}

/**
 * Shows a message until the next one.
 * @param {string} message Empty for none.
 * @param {boolean} failed
 */
export function notify(message, failed = false) {
  byId("message").textContent = message;
  byId("notice").hidden = !message;
  byId("notice").classList.toggle("failed", failed);
}
