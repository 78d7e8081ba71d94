// What the browser remembers, so that a closed tab can be opened again.

const KEPT_FINISHED = 30;
const unstored = new Map();

/** Replays can be large, and must not crowd out the tokens of games. */
const storageFor = (name) => (name.startsWith("replay/") ? sessionStorage : localStorage);

export function remember(name, value) {
  try {
    if (value === null) storageFor(name).removeItem(name);
    else storageFor(name).setItem(name, JSON.stringify(value));
    unstored.delete(name);
  } catch {
    unstored.set(name, value); // Everything but a reload still works.
  }
}

export function recall(name) {
  try {
    return unstored.get(name) ?? JSON.parse(storageFor(name).getItem(name));
  } catch {
    return null;
  }
}

function names() {
  try {
    return [...Object.keys(localStorage), ...unstored.keys()];
  } catch {
    return [...unstored.keys()];
  }
}

/** Pairs of an address and what is saved under it, the latest first. Old finished ones are let go. */
export function savedGames() {
  const games = [...new Set(names())].filter((name) => name.startsWith("game/")).map((name) => [name, recall(name)]);
  const known = games.filter(([, saved]) => saved?.summary).sort(([, a], [, b]) => b.summary.at - a.summary.at);
  const old = known.filter(([, saved]) => saved.summary.over).slice(KEPT_FINISHED);
  for (const [address] of old) remember(address, null);
  return known.filter((game) => !old.includes(game));
}
