// Push-to-talk. The audio goes to pipit's own recogniser as it is spoken, never to the browser's.

import { el, icon, post, stream } from "./kit.js";
import { lastGiven } from "./tab.js";

/** @typedef {{began: () => void, partial: (text: string) => void, heard: (text: string, doubtful: boolean) => void, failed: (error: unknown) => void}} Listener */

const longest = 60_000;
const shortestHold = 400; // a shorter press is a tap, and the next one ends the recording

/**
 * Records until stopped resolves, and gives what was said.
 * @param {Promise<void>} stopped
 * @param {() => void} began
 * @param {(text: string) => void} partial
 * @returns {Promise<{text: string, doubtful: boolean}>}
 */
async function record(stopped, began, partial) {
  const microphone = await navigator.mediaDevices.getUserMedia({ audio: { channelCount: 1 } }).catch((error) => {
    throw new Error(error.name === "NotAllowedError" ? "The browser may not use the microphone: allow it for this page." : "The browser found no microphone that it can use.");
  });
  const context = new AudioContext();
  const release = () => microphone.getTracks().forEach((track) => track.stop());
  try {
    const results = stream(`api/recordings?rate=${context.sampleRate}&tab=${encodeURIComponent(lastGiven().tab)}`, {});
    const address = results.next().then(({ value }) => `api/recordings/${value.id}`);
    /** @type {Promise<unknown>} */
    let sent = address.catch(() => {});
    /** Sends in order. A failure shows in the results. @param {ArrayBuffer[]} samples @returns {void} */
    const send = (samples) => void (sent = sent.then(async () => post(await address, new Blob(samples))).catch(() => {}));

    await context.audioWorklet.addModule("samples.js");
    const sampler = new AudioWorkletNode(context, "samples", { numberOfOutputs: 0 });
    sampler.port.onmessage = ({ data }) => send([data]);
    context.createMediaStreamSource(microphone).connect(sampler);
    began();
    stopped.then(async () => {
      await new Promise((resolve) => setTimeout(resolve, 150)); // the last word is still on its way
      sampler.port.onmessage = null;
      release();
      send([]);
    });

    await address;
    let said = { text: "", doubtful: false };
    for await (said of results) partial(said.text);
    return said;
  } finally {
    release();
    context.close();
  }
}

/** @param {Listener} listener @returns {HTMLButtonElement} */
export function talkButton({ began, partial, heard, failed }) {
  const button = el("button", { id: "talk", type: "button", className: "round", ariaLabel: "Hold to talk" },
    icon("M12 3a3 3 0 0 0-3 3v5a3 3 0 0 0 6 0V6a3 3 0 0 0-3-3zM6 11a6 6 0 0 0 12 0M12 17v4"));
  /** @type {(() => void) | null} */
  let stop = null;
  let pressedAt = 0;

  /** @returns {Promise<void>} */
  async function press() {
    if (stop) return stop();
    if (button.disabled) return;
    pressedAt = performance.now();
    began();
    /** @type {Promise<void>} */
    const stopped = new Promise((resolve) => {
      stop = resolve;
      setTimeout(resolve, longest);
    });
    try {
      const said = await record(stopped, () => button.classList.add("recording"), partial);
      if (said.text) heard(said.text, said.doubtful);
      else failed("I heard nothing.");
    } catch (error) {
      failed(error);
    }
    stop = null;
    button.classList.remove("recording");
  }

  button.onpointerdown = (event) => (button.setPointerCapture(event.pointerId), press());
  button.onpointerup = button.onpointercancel = () => performance.now() - pressedAt >= shortestHold && stop?.();
  button.onclick = (event) => event.detail === 0 && press(); // from a keyboard or a screen reader
  button.oncontextmenu = (event) => event.preventDefault();
  document.addEventListener("visibilitychange", () => stop?.());
  return button;
}
