// How a game stands, in words for the people who are `here`, at this screen.

export function headline(position, game, here) {
  const { ending, out, rewards, seat, story, awaited, to_move: mover } = position;
  const besides = (words) => [`${words} `, ...story.standing];
  if (!ending && awaited.includes(mover)) return ["Waiting for ", mover, " to join."];
  if (here.length !== 1 || !out) return story.standing;
  if (!ending) return besides("You are out.");
  if (game?.pays_amounts) {
    const amount = rewards[seat];
    const outcome = amount ? `You ${amount > 0 ? "win" : "lose"} ${Math.abs(amount)}.` : "You break even.";
    return ending.how === "played_out" ? [outcome] : besides(outcome);
  }
  if (ending.how !== "played_out" || rewards.length > 2) return rewards[seat] === 1 ? besides("You win!") : story.standing;
  return [rewards[seat] > 0 ? "You win!" : rewards[seat] < 0 ? "You lose." : "A draw."];
}

/** For the lobby's list. */
export function summary(position, game, here) {
  const { table, players, ending } = position;
  const words = headline(position, game, here).map((piece) => (typeof piece === "number" ? table.sides[piece].name : piece));
  return {
    title: game?.title ?? position.game,
    players: players.map((name, seat) => (name !== "human" ? name : here.includes(seat) ? "you" : "a guest")),
    standing: ending ? words.join("") : table.title.split(", ").slice(1).join(", "),
    over: Boolean(ending),
    at: Date.now(),
  };
}
