// Shows a position, and turns clicks and keys into moves.

import { button, byId, element, named, part, percent } from "./dom.js";
import { drawFelt } from "./felt.js";
import { cutLog } from "./log.js";

const ADVICE_ROWS = 3;
const CHOICES = "#felt button.card, #buttons button";
/** Two clicks further apart than this are both meant, whatever the system calls them. */
const DOUBLE_CLICK_MILLISECONDS = 340;
let shown = null;
let selected = null;
let usesKeys = false;
let lastClick = { timeStamp: -Infinity };

const inSight = (node) => node?.scrollIntoView({ block: "nearest" });

function select(id) {
  selected = id;
  draw();
  inSight(document.querySelector("#felt .target"));
}

const endingOn = (id) => shown.moves.filter(({ clicks }) => clicks.length === 2 && clicks[0] === selected && clicks[1] === id);
const startingOn = (id) => shown.moves.filter(({ clicks }) => clicks[0] === id);

function choiceFor(id, isOwn) {
  const [[ending], [starting]] = [endingOn(id), startingOn(id)];
  if (ending) return { onclick: () => shown.play(ending), verb: ending.verb, target: true, friendly: isOwn };
  if (!starting) return null;
  if (starting.clicks.length === 1) return { onclick: () => shown.play(starting), verb: starting.verb };
  return { onclick: () => select(selected === id ? null : id), selected: selected === id };
}

function question() {
  if (!selected) return shown.table.prompt;
  const verbs = new Set(startingOn(selected).map((move) => move.verb).filter(Boolean));
  return verbs.size ? `Now choose a card marked ${[...verbs].join(" or ")}.` : "Now choose its target.";
}

function drawBar() {
  const { table, moves, play, takeBack, headline, actions, state } = shown;
  byId("prompt").replaceChildren(...named(moves.length ? [question()] : headline, table.sides));
  byId("bar").className = state;
  const plain = moves.filter((move) => !move.clicks.length);
  const buttons = plain.map((move) => {
    const node = button(move.label, () => play(move), plain.length === moves.length ? "primary" : "");
    node.dataset.card = `action-${move.action}`;
    return node;
  });
  const back = (selected || takeBack) && button("Take back", undo, "back");
  byId("buttons").replaceChildren(...buttons, ...(back ? [back] : []), ...actions);
}

/** It adds to the cards as they are, since drawing them anew would cut their movements short. */
function drawAdvice() {
  const { chances, adviser, table } = shown;
  for (const badge of document.querySelectorAll("#felt .chance")) badge.remove();
  for (const node of chances ? document.querySelectorAll("#felt button.card") : []) {
    const moves = selected ? endingOn(node.dataset.card) : startingOn(node.dataset.card);
    const chance = moves.reduce((sum, move) => sum + chances[move.action], 0);
    if (chance > 0.005) node.append(part("chance", percent(chance)));
  }
  const likeliest = chances ? table.moves.filter((move) => chances[move.action] > 0.005) : [];
  likeliest.sort((a, b) => chances[b.action] - chances[a.action]);
  const rows = likeliest.slice(0, ADVICE_ROWS).map((move) => {
    const variables = { share: chances[move.action] };
    return element("span", { className: "odds", variables }, element("b", {}, percent(chances[move.action])), move.label);
  });
  byId("advice").replaceChildren(...(rows.length ? [part("adviser", `Hint from ${adviser}`), ...rows] : []));
}

function draw(before = null) {
  const focused = document.activeElement;
  drawBar();
  drawFelt({ ...shown, choiceFor }, before);
  drawAdvice();
  if (usesKeys && document.activeElement === document.body) {
    // At the end, one Enter too many must not deal the next game.
    const choices = shown.state === "over" ? [byId("prompt")] : [...document.querySelectorAll(CHOICES)];
    const target = selected && document.querySelector("#felt .target");
    (target || choices.find((node) => node.dataset.card && node.dataset.card === focused.dataset.card) || choices[0])?.focus();
  }
}

function undo() {
  if (selected) select(null);
  else shown?.takeBack?.();
}

function isInView(node) {
  const { top, bottom } = node.getBoundingClientRect();
  return top >= byId("notices").getBoundingClientRect().bottom && top >= 0 && bottom <= byId("bar").getBoundingClientRect().top;
}

/** Keep in view what is happening. The choices wait if that would hide a card that was just hit. */
function follow(struckLately) {
  const struck = document.querySelector("#felt .change")?.parentNode;
  const isPlaying = shown.state === "playing";
  const choices = [...document.querySelectorAll("#felt button.card")];
  if (struck) inSight(struck);
  else if (isPlaying && !struckLately) inSight(document.querySelector("#felt .lit") ?? document.querySelector(".centre .card"));
  else if (!struckLately && !choices.some(isInView)) [choices.at(-1), choices[0]].forEach(inSight);
  shown.struck = Boolean(struck) || (struckLately && isPlaying && !document.querySelector("#felt .rolling"));
}

/**
 * `view` is as for `drawFelt`, with the bar's `state`. Whoever is to move has `moves`, `play(move)`
 * and perhaps `takeBack()`, and anyone else a `headline`. `actions` are further buttons.
 * If it has `jumped`, cards do not show how they changed.
 */
export function show(view) {
  const before = shown;
  shown = { actions: [], moves: [], ...view };
  selected = null;
  byId("title").textContent = view.table.title;
  draw(view.jumped ? null : before?.table);
  if (before) follow(before.struck);
  else for (const scrolled of [byId("felt"), window]) scrolled.scrollTo(0, 0);
}

/** `chances` go by action id, and count only while `table` is on show. */
export function showAdvice(table, adviser, chances) {
  if (shown?.table !== table) return;
  Object.assign(shown, { adviser, chances });
  drawAdvice();
}

export function clear() {
  shown = null;
  cutLog(0);
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  byId("bar").className = "";
  for (const id of ["felt", "notices", "prompt", "buttons", "advice"]) byId(id).replaceChildren();
}

/** Something else has often slid under the pointer by the second click. Stepping is exempt. */
function dropSecondClick(event) {
  const isSoon = event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK_MILLISECONDS;
  const isSameSpot = Math.hypot(event.x - lastClick.x, event.y - lastClick.y) < 20;
  const isSecond = isSoon && (event.detail > 1 || (event.pointerType === "touch" && isSameSpot));
  if (!isSecond) lastClick = event;
  else if (!event.target.closest("#transport, input, select, label")) {
    event.stopPropagation();
    event.preventDefault();
  }
}

addEventListener("click", dropSecondClick, true);
addEventListener("pointerdown", () => (usesKeys = false));
addEventListener("keydown", (event) => {
  usesKeys = true;
  if (!shown?.moves.length || event.target.closest("dialog[open], select, input, #log")) return;
  if (event.repeat && event.target.closest("#felt, #buttons")) event.preventDefault();
  if (event.key === "Escape") undo();
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  const choices = [...document.querySelectorAll(CHOICES)];
  const place = choices.indexOf(document.activeElement);
  choices.at(place < 0 ? Math.min(step, 0) : (place + step) % choices.length).focus();
  event.preventDefault();
});
