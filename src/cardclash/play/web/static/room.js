// Shows a position, and turns clicks on cards into moves. It knows the rules of no game.

import { button, byId, classes, element, part, percent } from "./dom.js";
import { card, counters, die } from "./pieces.js";

const ADVICE_ROWS = 3;
const WORDY = 24;
const SMALLEST_ZOOM = 0.76;
const CHOICES = "#felt button, #buttons button";
let shown = null;
let selected = null;
let usesKeys = false;

/** `player_0` and the rest, by the names of their sides. */
function named(sentence, sides) {
  return sentence.split(/\b(player_\d)\b/).map((piece, place) => {
    const side = place % 2 ? sides[piece.at(-1)] : null;
    return side ? element("b", { data: { side: side.name } }, side.name) : piece;
  });
}

const total = (moves) => shown.chances && moves.reduce((sum, move) => sum + shown.chances[move.action], 0);

function select(id) {
  selected = id;
  draw();
  document.querySelector("#felt .target")?.scrollIntoView({ block: "nearest" });
}

function choiceFor(id) {
  const { moves, play } = shown;
  const ending = moves.filter(({ clicks }) => clicks.length === 2 && clicks[0] === selected && clicks[1] === id);
  if (ending.length) return { onclick: () => play(ending[0]), chance: total(ending), target: true };
  const starting = moves.filter(({ clicks }) => clicks[0] === id);
  if (!starting.length) return null;
  const chance = selected ? null : total(starting);
  if (starting[0].clicks.length === 1) return { onclick: () => play(starting[0]), chance };
  return { onclick: () => select(selected === id ? null : id), chance, selected: selected === id };
}

const levelKey = (face) => `${face.id} ${face.title}`;
const allCards = (table) => [...table.sides.flatMap((side) => side.zones), ...table.centre].flatMap((zone) => zone.cards);

function zone({ label, cards, small, places }, levels) {
  const empty = Array.from({ length: places - cards.length }, () => part("card place"));
  if (!cards.length && !empty.length) return null;
  const faces = cards.map((face) => {
    const change = face.id && levels.has(levelKey(face)) && face.meters[0]?.value - levels.get(levelKey(face));
    return card(face, face.id && choiceFor(face.id), change);
  });
  const looks = {
    small,
    fanned: cards.length > 1 && cards.every((face) => !face.title && face.count === null),
    plain: cards.every((face) => !face.art),
    wordy: cards.some((face) => face.lines.join("").length > WORDY),
  };
  return element(
    "section",
    { className: classes("zone", looks) },
    element("h3", {}, label),
    element("div", { className: "cards" }, faces, looks.fanned ? [] : empty),
  );
}

function side(seat, levels) {
  const { position, you } = shown;
  const { name, meters, zones } = position.table.sides[seat];
  const player = seat === you ? "You" : position.players[seat];
  const className = `side${position.to_move === seat ? " moving" : ""}`;
  return element(
    "section",
    { className, data: { side: name } },
    element("h2", {}, element("b", {}, name), part("player", player), meters.map(counters)),
    element("div", { className: "zones" }, zones.map((each) => zone(each, levels))),
  );
}

function drawFelt(before) {
  const { table } = shown.position;
  const levels = new Map(before ? allCards(before).map((face) => [levelKey(face), face.meters[0]?.value]) : []);
  const seats = table.sides.map((_, offset) => (shown.bottom + offset) % table.sides.length);
  const rolled = before && JSON.stringify(before.dice) !== JSON.stringify(table.dice);
  const dice = table.dice.map((each, place) => die(each, rolled && place === table.dice.length - 1));
  const centre = element(
    "div",
    { className: "zones centre" },
    table.text && element("pre", {}, table.text),
    table.centre.map((each) => zone(each, levels)),
    dice.length > 0 && element("div", { className: "dice" }, dice),
  );
  const others = seats.slice(1).map((seat) => side(seat, levels));
  const opponents = element("div", { className: others.length > 1 ? "opponents many" : "opponents" }, others);
  byId("felt").replaceChildren(opponents, centre, side(seats[0], levels));
}

function drawBar() {
  const { position, moves, play, chances, headline, actions } = shown;
  const { table } = position;
  const asked = selected ? "Now choose its target, or click it again to put it back." : table.prompt;
  const words = headline ?? (moves.length ? asked : position.standing);
  byId("prompt").replaceChildren(...named(words, table.sides));
  byId("bar").className = position.ending ? "over" : moves.length ? "yours" : "";
  const plain = moves.filter((move) => !move.clicks.length);
  byId("buttons").replaceChildren(
    ...plain.map((move) => {
      const node = button(move.label, () => play(move), plain.length === moves.length ? "primary" : "");
      node.dataset.card = `action-${move.action}`;
      return node;
    }),
    ...actions,
  );
  const likeliest = chances ? table.moves.filter((move) => chances[move.action] > 0.005) : [];
  likeliest.sort((a, b) => chances[b.action] - chances[a.action]);
  const rows = likeliest.slice(0, ADVICE_ROWS).map((move) => {
    const variables = { share: chances[move.action] };
    return element("span", { className: "odds", variables }, element("b", {}, percent(chances[move.action])), move.label);
  });
  byId("advice").replaceChildren(...(rows.length ? [part("adviser", `Hint from ${shown.adviser}`), ...rows] : []));
}

function drawLog() {
  const { log, position } = shown;
  const list = byId("log");
  while (list.children.length > log.length) list.lastChild.remove();
  const fresh = log.slice(list.children.length).map((line) => element("p", {}, named(line, position.table.sides)));
  if (fresh.length) for (const line of list.querySelectorAll(".fresh")) line.className = "";
  for (const line of fresh) list.appendChild(line).className = "fresh";
  list.scrollTop = list.scrollHeight;
  byId("news").replaceChildren(...named(log.slice(-2).join(" "), position.table.sides));
}

/** Where the table has a height of its own, shrink it a little before making anyone scroll. */
function fit() {
  const felt = byId("felt");
  for (let zoom = 1; zoom >= SMALLEST_ZOOM - 0.01; zoom -= 0.06) {
    felt.style.setProperty("--zoom", zoom);
    if (felt.scrollHeight <= felt.clientHeight) return;
  }
}

function draw(before = null) {
  const focused = document.activeElement;
  drawFelt(before);
  drawBar();
  fit();
  if (usesKeys && document.activeElement === document.body) {
    // At the end, one Enter too many must not deal the next game.
    const choices = shown.position.ending ? [byId("prompt")] : [...document.querySelectorAll(CHOICES)];
    const target = selected && document.querySelector("#felt .target");
    (target || choices.find((node) => node.dataset.card === focused.dataset.card) || choices[0])?.focus();
  }
}

/**
 * `view` has the server's `position`, the whole `log`, and the seat at the `bottom`. A person's
 * also has `you` and `play(move)`. A `headline` replaces the prompt, and `actions` are buttons.
 */
export function show(view) {
  const before = shown?.position.table;
  shown = { actions: [], ...view, moves: view.play ? view.position.table.moves : [] };
  selected = null;
  byId("title").textContent = view.position.table.title;
  drawLog();
  draw(before);
  const choices = document.querySelectorAll("#felt button");
  for (const card of [choices[choices.length - 1], choices[0]]) card?.scrollIntoView({ block: "nearest" });
}

/** `chances` go by action id, and count only while `position` is on show. */
export function showAdvice(position, adviser, chances) {
  if (shown?.position !== position) return;
  Object.assign(shown, { adviser, chances });
  draw();
}

export function clear() {
  shown = null;
  for (const id of ["felt", "log", "news", "prompt", "buttons", "advice"]) byId(id).replaceChildren();
}

// The next card often slides under the pointer, where a double click would play it too.
byId("felt").addEventListener("click", (event) => event.detail > 1 && event.stopPropagation(), true);
addEventListener("resize", fit);
addEventListener("pointerdown", () => (usesKeys = false));
addEventListener("keydown", (event) => {
  usesKeys = true;
  if (!shown?.moves.length || event.target.closest("dialog, select, input, #log")) return;
  if (event.repeat && event.target.closest("#felt")) event.preventDefault();
  if (event.key === "Escape" && selected) select(null);
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  const choices = [...document.querySelectorAll(CHOICES)];
  const place = choices.indexOf(document.activeElement);
  choices.at(place < 0 ? Math.min(step, 0) : (place + step) % choices.length).focus();
  event.preventDefault();
});
