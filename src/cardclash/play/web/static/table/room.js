// Shows a position, and turns clicks and keys into moves.

import { drawAdvice } from "./advice.js";
import { letSettle } from "./clicks.js";
import { button, byId, named, openDialog } from "../dom.js";
import { MARGIN_PIXELS, drawFelt, fit } from "./felt.js";
import { cutLog } from "./log.js";

const CHOICES = "#felt button.card, #buttons button";
let shown = null;
/** The cards that have been clicked for the move under way. */
let selected = [];
let usesKeys = false;

/** Only the table scrolls, and not the page of somebody who is reading the log below it. */
function inSight(node) {
  const pane = node?.closest("#across, #felt > .side");
  if (!pane) return;
  const [inner, outer] = [node, pane].map((each) => each.getBoundingClientRect());
  pane.scrollTop += Math.min(inner.top - outer.top - MARGIN_PIXELS, Math.max(inner.bottom - outer.bottom + MARGIN_PIXELS, 0));
}

const stillPossible = (moves) => moves.filter(({ clicks }) => selected.every((id, place) => clicks[place] === id));

function select(ids) {
  selected = ids;
  draw();
  const targets = [...document.querySelectorAll("#felt .target:not(.friendly)")];
  [targets.at(-1), targets[0]].forEach(inSight);
}

function choiceFor(id, isOwn) {
  const depth = selected.length;
  const leadingOn = stillPossible(shown.moves).filter(({ clicks }) => clicks[depth] === id);
  const last = leadingOn.find(({ clicks }) => clicks.length === depth + 1);
  const looks = { target: depth > 0, friendly: depth > 0 && isOwn, selected: selected.includes(id) };
  if (last) return { ...looks, onclick: () => shown.play(last), verb: last.verb, note: last.note };
  if (leadingOn.length) return { ...looks, onclick: () => select([...selected, id]) };
  if (looks.selected) return { selected: true, onclick: () => select(selected.slice(0, selected.indexOf(id))) };
  // One may begin again with another card, but never make a whole move by a slip.
  return shown.moves.some(({ clicks }) => clicks[0] === id && clicks.length > 1) && { onclick: () => select([id]) };
}

function question() {
  if (!selected.length) return shown.table.prompt;
  const lastClicks = stillPossible(shown.moves).filter(({ clicks }) => clicks.length === selected.length + 1);
  const verbs = new Set(lastClicks.map((move) => move.verb).filter(Boolean));
  return verbs.size ? `Now choose a card marked ${[...verbs].join(" or ")}.` : "Now choose one of the marked cards.";
}

function drawBar() {
  const { table, moves, play, takeBack, headline, actions, state } = shown;
  byId("prompt").replaceChildren(...named(moves.length ? [question()] : headline, table.sides));
  byId("bar").className = state;
  const plain = stillPossible(moves).filter((move) => !move.clicks.length);
  const buttons = plain.map((move) => {
    const node = button(move.label, () => play(move), plain.length === moves.length ? "primary" : "");
    node.dataset.card = `action-${move.action}`;
    return node;
  });
  const back = (selected.length > 0 || takeBack) && button("Take back", undo, "back");
  byId("buttons").replaceChildren(...buttons, ...(back ? [back] : []), ...actions);
}

function advise() {
  drawAdvice(shown, stillPossible(shown.table.moves), selected.length);
  fit();
}

function draw(before = null) {
  const focused = document.activeElement;
  drawBar();
  drawFelt({ ...shown, choiceFor }, before);
  advise();
  if (usesKeys && document.activeElement === document.body) {
    // At the end, one Enter too many must not deal the next game.
    const choices = shown.state === "over" ? [byId("prompt")] : choicesAtHand();
    (choices.find((node) => node.dataset.card && node.dataset.card === focused.dataset.card) ?? choices[0])?.focus();
  }
}

const choicesAtHand = () => [...document.querySelectorAll(selected.length ? "#felt .target" : CHOICES)];

function undo() {
  if (selected.length) select(selected.slice(0, -1));
  else shown?.takeBack?.();
}

/** Keep in view what is happening, and then the choices. */
function follow() {
  const choices = [...document.querySelectorAll("#felt button.card, #felt :is(.card.made, .card.better)")];
  inSight(document.querySelector("#felt .change")?.parentNode ?? document.querySelector("#felt .lit"));
  [choices.at(-1), choices[0]].forEach(inSight);
}

/**
 * `view` is as for `drawFelt`, with the bar's `state`. Whoever is to move has `moves`, `play(move)`
 * and perhaps `takeBack()`, and anyone else a `headline`. `actions` are further buttons.
 * If it has `jumped`, cards do not show how they changed. If it `isSudden`, a click that is
 * already on its way was not meant for it. A review adds a `lesson`.
 */
export function show(view) {
  const before = shown;
  shown = { actions: [], moves: [], ...view };
  selected = [];
  if (view.isSudden) letSettle();
  byId("title").textContent = view.table.title;
  draw(view.jumped ? null : before?.table);
  if (before?.table.title !== view.table.title) fit(true);
  if (!before) scrollTo(0, 0);
  follow();
}

/** It counts only while `table` is on show. */
export function showHint(table, hint) {
  if (shown?.table !== table) return;
  shown.hint = hint;
  if (hint && byId("felt").classList.contains("tight")) letSettle(); // Its figures move the cards.
  advise();
}

export function clear() {
  shown = null;
  cutLog(0);
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  byId("bar").className = "";
  for (const id of ["felt", "notices", "prompt", "buttons", "advice"]) byId(id).replaceChildren();
}

addEventListener("pointerdown", () => (usesKeys = false));
addEventListener("keydown", (event) => {
  usesKeys = true;
  if (!shown?.moves.length || openDialog() || event.target.closest("select, input, #log")) return;
  if (event.repeat && event.target.closest("#felt, #buttons")) event.preventDefault();
  if (event.key === "Escape") undo();
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  const choices = choicesAtHand();
  const place = choices.indexOf(document.activeElement);
  choices.at(place < 0 ? Math.min(step, 0) : (place + step) % choices.length).focus();
  event.preventDefault();
});
