// Lays a scene out on the table. It knows the rules of no game.

import { byId, classes, element, part, sideName } from "../dom.js";
import { card, counters, die, longestWord } from "./pieces.js";

const WORDY = 24;
const FITS = [[1, ""], [0.9, ""], [0.8, ""], [0.7, ""], [0.8, "tight"], [0.7, "tight"], [0.7, "tight tighter"]];

const levelKey = (face) => `${face.id} ${face.title}`;
export const allCards = (table) => [...table.sides.flatMap((side) => side.zones), ...table.centre].flatMap((zone) => zone.cards);

function zone({ label, cards, small, places, note, won }, draw) {
  const empty = Array.from({ length: places - cards.length }, () => part("card place"));
  if (!cards.length && !empty.length) return null;
  const looks = {
    small,
    won,
    fanned: cards.length > 1 && cards.every((face) => !face.title && face.count === null),
    plain: cards.every((face) => !face.art),
    wordy: cards.some((face) => face.lines.join("").length > WORDY),
  };
  // A reason that holds for every card is said once.
  const reason = cards.length > 1 && cards.every((face) => face.why_not === cards[0].why_not) && cards[0].why_not;
  return element(
    "section",
    { className: classes("zone", { ...looks, excused: reason }), variables: { word: Math.max(0, ...cards.map(longestWord)) } },
    element("h3", {}, label, reason && part("why", `: ${reason[0].toLowerCase()}${reason.slice(1)}`)),
    element("div", { className: "cards" }, cards.map(draw), looks.fanned ? [] : empty),
    note && element("p", { className: "working" }, note),
  );
}

/**
 * `view` has the `table`, the seat at the `bottom`, the `labels` of the players, who is `moving`,
 * and `choiceFor(id, isOwn)`. Cards show how they have changed since the table `before`.
 */
export function drawFelt({ table, bottom, labels, moving, choiceFor }, before) {
  const levels = new Map(before ? allCards(before).map((face) => [levelKey(face), face.meters[0]?.value]) : []);
  const drawer = (isOwn) => (face) => {
    const change = face.id && levels.has(levelKey(face)) && face.meters[0]?.value - levels.get(levelKey(face));
    return card(face, face.id && choiceFor(face.id, isOwn), change);
  };
  const [own, ...others] = table.sides.map((_, offset) => {
    const seat = (bottom + offset) % table.sides.length;
    const { name, meters, zones, out } = table.sides[seat];
    return element(
      "section",
      { className: classes("side", { moving: moving === seat, out }), data: { side: name } },
      element("h2", {}, sideName({ name }), part("player", labels[seat]), out && part("tag", "Out"), meters.map(counters)),
      !out && element("div", { className: "zones" }, zones.map((each) => zone(each, drawer(!offset)))),
    );
  });
  const centre = element(
    "div",
    { className: "zones centre" },
    table.text && element("pre", {}, table.text),
    table.centre.map((each) => zone(each, drawer(false))),
    table.dice.length > 0 && element("div", { className: "dice" }, table.dice.map(die)),
    table.meters.length > 0 && element("div", { className: "meters" }, table.meters.map(counters)),
  );
  const opponents = element("div", { className: others.length > 1 ? "opponents many" : "opponents" }, others);
  byId("felt").replaceChildren(opponents, centre, own);
}

/** Shrink the cards, and then leave out more and more of their looks, before making anyone scroll. */
export function fit() {
  const felt = byId("felt");
  for (const [scale, looks] of FITS) {
    felt.style.setProperty("--scale", scale);
    felt.className = looks;
    if (felt.scrollHeight <= felt.clientHeight) return;
  }
}

addEventListener("resize", fit);
