// Keeps clicks and keys that were meant for something else away from the choices.

import { byId, openDialog } from "../dom.js";

/** Two clicks further apart than this are both meant, whatever the system calls them. */
const DOUBLE_CLICK_MILLISECONDS = 340;
const SAME_SPOT_PIXELS = 20;
/** Clicks that follow a skip, and each other, this closely are all skips. */
const SKIPPING_MILLISECONDS = 700;
/** Nobody reacts sooner than this to choices that have just appeared. */
const SETTLING_MILLISECONDS = 350;
let lastClick = { timeStamp: -Infinity };
let lastKeyInDialog = lastClick;
let [settling, settlesAt] = [null, 0];

/** Whether the table is playing something out, or waits for somebody else. */
export const isWaiting = () => ["playing", "waiting", "forced"].includes(byId("bar").className);

/** For so long the choices are dimmed, and clicks pass through them. */
export function letSettle(milliseconds = SETTLING_MILLISECONDS) {
  settlesAt = Math.max(settlesAt, performance.now() + milliseconds);
  clearTimeout(settling);
  byId("room").classList.add("settling");
  settling = setTimeout(() => byId("room").classList.remove("settling"), settlesAt - performance.now());
}

function drop(event) {
  event.stopImmediatePropagation();
  event.preventDefault();
}

addEventListener("click", (event) => {
  if (!event.detail || event.target.closest("#transport, input, select, label, textarea")) return;
  const isSameSpot = Math.hypot(event.x - lastClick.x, event.y - lastClick.y) < SAME_SPOT_PIXELS;
  const isDouble = event.detail > 1 || (event.pointerType === "touch" && isSameSpot);
  const isSecond = isDouble && event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK_MILLISECONDS;
  const isSkip = event.target.closest("#felt, #bar") && (isWaiting() || byId("room").classList.contains("settling"));
  if (isSkip) letSettle(SKIPPING_MILLISECONDS);
  // Something else has often slid under the pointer by the second click.
  if (isSecond) drop(event);
  else lastClick = event;
}, true);

// The key that closed a dialog may be held, or pressed once too often. After another key, it is meant.
addEventListener("keydown", (event) => {
  const isAgain = event.key === lastKeyInDialog.key && (event.repeat || event.timeStamp - lastKeyInDialog.timeStamp < SETTLING_MILLISECONDS);
  if (openDialog()) lastKeyInDialog = event;
  else if (isAgain) drop(event);
  else lastKeyInDialog = { timeStamp: -Infinity };
}, true);
