// Keeps clicks that were meant for something else away from the choices.

import { byId } from "../dom.js";

/** Two clicks further apart than this are both meant, whatever the system calls them. */
const DOUBLE_CLICK_MILLISECONDS = 340;
/** Clicks on one spot that follow a skip, and each other, this closely are all skips. */
const SKIPPING_MILLISECONDS = 800;
/** Nobody reacts sooner than this to choices that have just appeared. */
const SETTLING_MILLISECONDS = 350;
const SAME_SPOT_PIXELS = 30;
let lastClick = { timeStamp: -Infinity };
let lastSkip = lastClick;
let settling = null;

/** Whether the table is playing something out, or waits for somebody else. */
export const isWaiting = () => ["playing", "waiting", "forced"].includes(byId("bar").className);

export function letSettle() {
  clearTimeout(settling);
  byId("room").classList.add("settling");
  settling = setTimeout(() => byId("room").classList.remove("settling"), SETTLING_MILLISECONDS);
}

const follows = (event, other, milliseconds) => event.timeStamp - other.timeStamp < milliseconds;
const isNear = (event, other) => Math.hypot(event.x - other.x, event.y - other.y) < SAME_SPOT_PIXELS;

function isStray(event) {
  if (!event.detail || event.target.closest("#transport, input, select, label, textarea")) return false;
  // Something else has often slid under the pointer by the second click.
  const isDouble = event.detail > 1 || (event.pointerType === "touch" && isNear(event, lastClick));
  const isSecond = isDouble && follows(event, lastClick, DOUBLE_CLICK_MILLISECONDS);
  if (!isSecond) lastClick = event;
  if (!event.target.closest("#felt, #bar")) return isSecond;
  const goesOnSkipping = follows(event, lastSkip, SKIPPING_MILLISECONDS) && isNear(event, lastSkip);
  if (goesOnSkipping || (!isSecond && (isWaiting() || byId("room").classList.contains("settling")))) lastSkip = event;
  return isSecond || (goesOnSkipping && Boolean(event.target.closest("button")));
}

addEventListener("click", (event) => {
  if (!isStray(event)) return;
  event.stopPropagation();
  event.preventDefault();
}, true);
