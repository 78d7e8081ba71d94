// Plays recorded games through an exported package, in Node or in a browser. `hosts.py` runs it.

const hex = (buffer) =>
  [...new Uint8Array(buffer)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
const bytesOf = (array) => new Uint8Array(array.buffer, array.byteOffset, array.byteLength);

/** Each game's digest, and for its first `detailed` games what the package says of them. */
export async function replay(cardclash, wasm, { games, detailed, state_size: size }) {
  // Whole states are not in the package's interface, so a bare module plays along.
  const { exports } = (await WebAssembly.instantiate(wasm)).instance;
  const memory = new Uint8Array(exports.memory.buffer);
  const read = (name, start, length) =>
    memory.slice(exports[name].value + start, exports[name].value + start + length);
  const results = [];
  for (const { seed, actions } of games) {
    const game = cardclash.newGame({ seed });
    const [parts, probabilities, views] = [[], [], []];
    exports.deal(BigInt(seed));
    for (const action of [...actions, null]) {
      const { observation, actionMask } = cardclash.observe(game);
      const [count] = new Int32Array(read("events", 4, 4).buffer);
      exports.look(game.player);
      parts.push(read("state", 0, size), read("view", 0, size), read("events", 8, 20 * count));
      parts.push(...[observation, actionMask, Float32Array.from(game.payoffs)].map(bytesOf));
      if (results.length < detailed) {
        probabilities.push(cardclash.agent.probabilities(game));
        views.push(game.view(views.length % cardclash.players));
      }
      if (action === null) break;
      game.play(cardclash.actions[action]);
      exports.play(action);
    }
    const whole = new Uint8Array(parts.reduce((total, part) => total + part.length, 0));
    parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
    const digest = hex(await crypto.subtle.digest("SHA-256", whole));
    const events = views.length ? cardclash.restore(JSON.stringify(game.save())).events("all") : [];
    results.push({ digest, probabilities, views, events });
  }
  return results;
}

/** The agent's chances at each position of these games. */
export function probabilitiesIn(cardclash, games) {
  return games.flatMap(({ seed, actions }) => {
    const game = cardclash.newGame({ seed });
    return actions.map((action) => {
      const chances = cardclash.agent.probabilities(game);
      game.play(action);
      return chances;
    });
  });
}
