// Lays a scene out on the table. It knows the rules of no game.

import { byId, classes, element, part, sideName } from "../dom.js";
import { card, counters, die, longestWord } from "./pieces.js";

const WORDY = 24;
/** From the most handsome look of the table to the one that takes the least room. */
const FITS = [[1, ""], [0.9, ""], [0.8, ""], [0.7, ""], [1, "tight"], [1, "tight tighter"], [1, "tight tighter scrolls"]];
export const MARGIN_PIXELS = 8;
let fitted = 0;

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
  const [across, scrolled] = [element("div", { id: "across" }, opponents, centre), byId("across")?.scrollTop];
  byId("felt").replaceChildren(across, own);
  fit();
  across.scrollTop = scrolled ?? across.scrollHeight;
}

/**
 * Shrink the cards, and then leave out their pictures. If that is not enough, what lies across the
 * table scrolls, and one's own side stays. Last, cards that are no choice fold up to their names.
 * They grow again only if asked, or they would keep jumping.
 */
export function fit(mayGrow = false) {
  const felt = byId("felt");
  for (fitted = mayGrow ? 0 : fitted; ; fitted++) {
    felt.style.setProperty("--scale", FITS[fitted][0]);
    felt.className = FITS[fitted][1];
    if (felt.scrollHeight <= felt.clientHeight || fitted === FITS.length - 1) break;
  }
  felt.classList.toggle("brief", felt.classList.contains("scrolls") && !choicesFit());
}

function choicesFit() {
  const [across, own] = byId("felt").children;
  if (!own) return true; // The curtain is drawn.
  const boxes = [...across.querySelectorAll("button.card")].map((node) => node.getBoundingClientRect());
  const span = Math.max(...boxes.map(({ bottom }) => bottom)) - Math.min(...boxes.map(({ top }) => top));
  return span + MARGIN_PIXELS <= across.clientHeight && own.scrollHeight <= own.clientHeight;
}

addEventListener("resize", () => fit(true));
