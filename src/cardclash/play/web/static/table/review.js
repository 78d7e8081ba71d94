// A finished game's review, beside its replay.

import { button, byId, element, sideName } from "../dom.js";

const LUCK = "Luck is what the deal, the draws and the dice brought beyond their average.";

function shape(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function chart({ chances, payoff_range: [low, high] }, costliest, sides, jump, figure) {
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

/** It lists the costliest moves of `seat`. `jump(step, move)` shows a position, with the lesson of a move. */
export function drawReview(review, position, seat, jump) {
  const [{ sides }, { ending }, costliest] = [position.table, review, review.costliest_by_seat[seat]];
  const amounts = review.pays_amounts;
  const figure = (value) => (amounts ? value.toFixed(2) : `${Math.round(100 * value)}%`);
  const signed = (value) => `${value < 0 ? "−" : "+"}${figure(Math.abs(value))}`;
  const row = (tag, ...cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  const accounts = review.seats.map(({ expected, luck, play, result }, seat) =>
    row("td", sideName(sides[seat]), figure(expected), signed(luck), signed(play), figure(result)),
  );
  const mistakes = costliest.map((move) => {
    const link = button("", () => jump(move.number - 1, move));
    link.dataset.step = move.number - 1;
    link.append(`“${move.words}” left ${figure(move.rating)}. Better was “${move.best_words}”, with ${figure(move.best_rating)}.`);
    return element("li", {}, link);
  });
  const tabs = sides.map((side, each) => {
    const tab = button(sideName(side), () => {
      drawReview(review, position, each, jump);
      byId("review").querySelector("[aria-pressed=true]").focus();
    });
    return Object.assign(tab, { ariaPressed: each === seat, title: position.players[each] });
  });
  const doubt = review.judge.doubtful ? "and it does not suit these options, so they are rough" : "and it may be wrong about a move";
  const judge = review.judge.exact ? "These figures are exact." : `These figures are a network's estimates, ${doubt}.`;
  const givenUp = (ending.seat ?? null) === null ? "" : `The chart stops where ${sides[ending.seat].name} ${ending.how}, which counts as play.`;
  byId("review").hidden = false;
  byId("review").replaceChildren(
    element("div", { className: "tabs" }, element("h2", {}, "The costliest moves"), tabs),
    mistakes.length ? element("ol", {}, mistakes) : element("p", {}, "No move lost anything to speak of."),
    element("h2", {}, amounts ? "Expected return" : "Chance of winning"),
    chart(review, costliest, sides, jump, figure),
    element("table", {}, row("th", "", "Before", "Luck", "Play", "End"), accounts),
    element("p", { className: "note" }, `The chance before the deal, luck and play add up to the end. ${LUCK} ${givenUp} ${judge}`),
  );
}

export function markStep(step) {
  for (const end of ["x1", "x2"]) byId("review-step")?.setAttribute(end, step);
  for (const link of byId("review").querySelectorAll("li button")) link.ariaCurrent = Number(link.dataset.step) === step;
}
