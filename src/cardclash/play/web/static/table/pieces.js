// Cards, dice and counters.

import { byId, classes, element, part } from "../dom.js";

const PIPS = [[], [4], [0, 8], [0, 4, 8], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const STAT_ART = { attack: "sword", defence: "shield", health: "heart", mana: "drop" };
const MOST_COUNTERS = 9;

export const art = (name, alt = "") =>
  element("img", { src: `api/art/${encodeURIComponent(name)}`, alt, title: alt, draggable: false });

const ruler = Object.assign(element("canvas").getContext("2d"), { font: "700 11px system-ui, sans-serif" });
/** In pixels, at the smallest size that a name may have. */
export const longestWord = (face) => Math.max(...face.title.split(/[ -]/).map((word) => ruler.measureText(word).width), 1);

function bar({ label, value, full }) {
  const variables = { share: value / Math.max(full, 1) };
  const words = [`${value}/${full} `, part("unit", label)];
  return element("span", { className: "bar", data: { label }, variables }, part("", words));
}

function front(face) {
  const stats = Object.entries(face.stats).map(([name, value]) =>
    part("stat", STAT_ART[name] ? art(STAT_ART[name], name) : `${name} `, element("b", {}, value)),
  );
  const corner = face.corner && part(face.corner.length < 3 ? "corner number" : "corner", face.corner);
  return [
    part("name", face.title),
    face.subtitle && part("kind", face.subtitle),
    face.art && part("art", art(face.art), corner),
    stats.length > 0 && part("stats", stats),
    ...face.lines.map((line) => part("line", line)),
    ...face.meters.map(bar),
    face.tags.length > 0 && part("tags", face.tags.map((tag) => part("tag", tag))),
  ];
}

/** What a card says, for when it is folded up. */
function wordsOf({ title, subtitle, corner, stats, meters, lines, tags, why_not: whyNot }) {
  const numbers = [...Object.entries(stats).map((each) => each.join(" ")), ...meters.map(({ label, value, full }) => `${label} ${value}/${full}`)];
  return title ? { [title]: [subtitle, corner, ...numbers, ...lines, ...tags, whyNot].filter(Boolean) } : {};
}

function peek(face) {
  const isPile = Object.keys(face.details).length > 0;
  const details = isPile ? face.details : wordsOf(face);
  const onclick = () => {
    const parts = Object.entries(details).flatMap(([heading, lines]) => [
      element("h2", {}, heading),
      element("ul", {}, lines.map((line) => element("li", {}, line))),
    ]);
    byId("pile-text").replaceChildren(...parts);
    byId("pile").showModal();
  };
  const title = Object.keys(details)[0];
  return title && element("button", { type: "button", className: isPile ? "peek" : "unfold", title, ariaLabel: title, onclick }, part("", "i"));
}

/** `choice` makes it a button: `{onclick, verb, note, selected, target, friendly}`. `change` is in its first bar. */
export function card(face, choice, change) {
  const flags = {
    back: !face.title,
    pile: face.count !== null,
    dim: face.dim,
    barred: !choice && face.why_not,
    lit: face.lit,
    target: choice?.target,
    friendly: choice?.friendly,
    hurt: change < 0,
  };
  const node = element(
    choice ? "button" : "div",
    {
      className: classes("card", flags),
      data: { card: face.id },
      variables: { colour: face.colour, word: longestWord(face) },
    },
    face.title ? front(face) : [],
    face.count !== null && part("count", face.count),
    choice ? choice.note && part("remark", choice.note) : face.why_not && part("remark why", face.why_not),
    !choice && peek(face),
    change ? part(change < 0 ? "change loss" : "change", `${change > 0 ? "+" : ""}${change}`) : null,
  );
  if (choice?.verb) (node.querySelector(".art") ?? node).append(part("verb", choice.verb));
  if (choice) Object.assign(node, { onclick: choice.onclick, ariaPressed: choice.selected || null });
  else if (!face.title && !flags.pile) Object.assign(node, { role: "img", ariaLabel: "Hidden card" });
  return node;
}

export function die({ label, shows, rolling }) {
  const isCoin = typeof shows === "string";
  const pips = Array.from({ length: 9 }, (_, spot) => part(PIPS[shows]?.includes(spot) ? "pip" : ""));
  const className = `${isCoin ? "coin" : "die"}${rolling ? " rolling" : ""}`;
  const shape = element("span", { className, role: "img", ariaLabel: shows }, isCoin ? shows : pips);
  return element("figure", {}, shape, label && element("figcaption", {}, label));
}

export function counters(meter) {
  if (meter.full > MOST_COUNTERS) return bar(meter);
  const dots = Array.from({ length: meter.full }, (_, dot) => part(dot < meter.value ? "on" : "off"));
  const ariaLabel = `${meter.label} ${meter.value} of ${meter.full}`;
  return element("span", { className: "counters", role: "img", ariaLabel }, meter.label, dots);
}
