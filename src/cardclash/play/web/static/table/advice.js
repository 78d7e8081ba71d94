// Figures and marks on the cards: a hint before a move, and a review's lesson after it.

import { byId, element, part, percent } from "../dom.js";

const HINT_ROWS = 3;
const LEAST_CHANCE = 0.005;

const cardsOf = (id) => document.querySelectorAll(`#felt .card[data-card="${CSS.escape(id)}"]`);
const chip = (figure, label, className, share = 0) =>
  element("span", { className: `odds ${className}`, variables: { share } }, element("b", {}, figure), label);

export const asFigure = (value, amounts) => (amounts ? value.toFixed(2) : percent(value));

/** A judge rates each move, and a card is as good as its best one. An agent's chances add up instead. */
function drawHint({ ratings, probabilities, game, agent }, moves, depth) {
  const figures = ratings ?? probabilities;
  const [valueOf, amounts] = [(move) => figures[game.actions[move.action]], ratings && game.pays_amounts];
  const ranked = moves.filter((move) => ratings || valueOf(move) > LEAST_CHANCE).sort((a, b) => valueOf(b) - valueOf(a));
  for (const id of new Set(ranked.map((move) => move.clicks[depth]).filter(Boolean))) {
    const some = ranked.filter((move) => move.clicks[depth] === id);
    const value = ratings ? valueOf(some[0]) : some.reduce((sum, move) => sum + valueOf(move), 0);
    for (const node of cardsOf(id)) node.append(part(ratings && some[0] === ranked[0] ? "chance better" : "chance", asFigure(value, amounts)));
  }
  const title = !ratings ? `How ${agent} would play` : amounts ? "Expected return" : "Chance of winning";
  const rows = ranked.slice(0, HINT_ROWS).map((move) => chip(asFigure(valueOf(move), amounts), move.label, "", amounts ? 0 : valueOf(move)));
  return rows.length ? [part("adviser", title), ...rows] : [];
}

function drawLesson({ move, game }, moves) {
  const kinds = [
    ["made", "Played", move.action, move.words, move.rating],
    ["better", "Better", move.best, move.best_words, move.best_rating],
  ];
  const rows = kinds.map(([kind, word, name, words, rating]) => {
    const clicks = moves.find(({ action }) => game.actions[action] === name)?.clicks ?? [];
    const figure = asFigure(rating, game.pays_amounts);
    for (const [place, id] of clicks.entries()) {
      const [node] = cardsOf(id);
      node.classList.add(kind);
      if (place === clicks.length - 1) node.append(part(`chance ${kind}`, `${word} ${figure}`));
    }
    return chip(figure, `${word}: ${words}`, kind);
  });
  return [part("adviser", game.pays_amounts ? "Expected return after each" : "Chance of winning after each"), ...rows];
}

/**
 * `moves` are those that are still possible after `depth` clicks. It adds to the cards as they are,
 * since drawing them anew would cut their movements short.
 */
export function drawAdvice({ hint, lesson }, moves, depth) {
  for (const badge of document.querySelectorAll("#felt .chance")) badge.remove();
  byId("advice").replaceChildren(...(hint ? drawHint(hint, moves, depth) : lesson ? drawLesson(lesson, moves) : []));
}
