// A finished game's review, beside its replay.

import { button, byId, element, sideName } from "./dom.js";

const LUCK = "Luck is what the deal, the draws and the dice brought beyond their average.";

function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function chart({ chances, payoff_range: [low, high], costliest }, sides, jump, figure) {
  const last = Math.max(chances.length - 1, 1);
  const down = (value) => (100 * (high - value)) / (high - low);
  const lines = shape("svg", { viewBox: `0 0 ${last} 100`, preserveAspectRatio: "none", role: "img", "aria-label": "Each side's chances" });
  lines.append(
    shape("line", { x1: 0, x2: last, y1: 50, y2: 50 }),
    ...sides.map(({ name }, seat) =>
      shape("polyline", { "data-side": name, points: chances.map((each, step) => `${step},${down(each[seat])}`).join(" ") }),
    ),
    shape("line", { id: "review-step", y1: 0, y2: 100 }),
  );
  lines.onclick = (event) => {
    const box = lines.getBoundingClientRect();
    jump(Math.min(Math.round((last * (event.x - box.left)) / box.width), chances.length - 1));
  };
  const marks = costliest.map(({ number, seat }, place) => {
    const variables = { across: (number - 1) / last, down: down(chances[number - 1][seat]) / 100 };
    return element("span", { className: "mark", data: { side: sides[seat].name }, variables }, place + 1);
  });
  const ticks = [high, (high + low) / 2, low].map((value) => element("span", {}, figure(value)));
  return element("div", { className: "chart" }, element("div", { className: "ticks" }, ticks), element("div", { className: "area" }, lines, marks));
}

/** `jump(step)` shows a position. */
export function drawReview(review, sides, jump, ending) {
  const amounts = review.pays_amounts;
  const figure = (value) => (amounts ? value.toFixed(2) : `${Math.round(100 * value)}%`);
  const signed = (value) => `${value < 0 ? "−" : "+"}${figure(Math.abs(value))}`;
  const row = (tag, ...cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  const accounts = review.seats.map(({ expected, luck, play, result }, seat) =>
    row("td", sideName(sides[seat]), figure(expected), signed(luck), signed(play), figure(result)),
  );
  const mistakes = review.costliest.map(({ number, seat, words, best_words: better, loss }) => {
    const cost = amounts || loss >= 0.005 ? figure(loss) : "under 1%";
    const link = button("", () => jump(number - 1));
    link.append(sideName(sides[seat]), ` chose “${words}”, which cost ${cost}. Better was “${better}”.`);
    return element("li", {}, link);
  });
  const judge = review.judge.exact ? "These figures are exact." : "These figures are a network's estimates, and it may be wrong about a move.";
  const givenUp = ending.seat === null ? "" : `The chart stops where ${sides[ending.seat].name} ${ending.how}, which counts as play.`;
  byId("review").hidden = false;
  byId("review").replaceChildren(
    element("h2", {}, amounts ? "Expected return" : "Chance of winning"),
    chart(review, sides, jump, figure),
    element("table", {}, row("th", "", "Before", "Luck", "Play", "End"), accounts),
    element("h2", {}, "The costliest moves"),
    mistakes.length ? element("ol", {}, mistakes) : element("p", {}, "No move lost anything to speak of."),
    element("p", { className: "note" }, `The chance before the deal, luck and play add up to the end. ${LUCK} ${givenUp} ${judge}`),
  );
}

export function markStep(step) {
  for (const end of ["x1", "x2"]) byId("review-step")?.setAttribute(end, step);
}
