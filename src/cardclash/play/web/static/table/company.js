// The other people at a game: who has left or is back, and going along to a rematch.
// `saved` is a game as `live.js` keeps it.

import { ask } from "../api.js";
import { button, byId, element, sideName } from "../dom.js";
import { recall } from "../memory.js";

const BEAT_MILLISECONDS = 2000;
const BACK_MILLISECONDS = 8000;
/** Browsers slow the timers of a tab that stays hidden, whose person would then seem to come and go. */
const HIDDEN_MILLISECONDS = 60_000;

export function goToRematch(app, { tokens, invitations, seat, hints }, { id, seats }) {
  const reseated = (secrets) => seats.map((_, each) => secrets[seats.indexOf(each)] ?? null);
  const address = `game/${id}${invitations ? "" : `/${seats[seat]}`}`;
  const saved = { id, hints, seat: seats[seat], tokens: reseated(tokens), invitations: invitations && reseated(invitations) };
  app.open(address, recall(address) ?? saved);
}

/** Tells the server that the people at this screen are there, and shows what it says of the others. */
export class Presence {
  #timer;
  #visibleAt = Date.now();
  /** By seat: when each was last heard to be away. */
  #awayAt = new Map();
  #leave = () => this.#say(false).catch(() => {});

  /** With `app`, it also offers a rematch that somebody else has dealt. */
  constructor(saved, sides, app = null) {
    Object.assign(this, { saved, sides, app });
    this.#timer = setInterval(() => this.#beat(), BEAT_MILLISECONDS);
    addEventListener("pagehide", this.#leave);
    this.#say(true).catch(() => {}); // The others' pages may not have had time to say the same.
  }

  #say(present) {
    const say = (token) => ask(`games/${this.saved.id}/presence`, { token, body: { present }, keepalive: !present });
    return Promise.all(this.saved.tokens.filter(Boolean).map(say));
  }

  async #beat() {
    if (!document.hidden) this.#visibleAt = Date.now();
    if (Date.now() - this.#visibleAt > HIDDEN_MILLISECONDS) return;
    const [reply] = await this.#say(true).catch(() => []);
    if (!reply || !this.#timer) return;
    const now = Date.now();
    for (const seat of reply.away) if (!this.saved.tokens[seat]) this.#awayAt.set(seat, now);
    const lately = reply.rematch ? [] : [...this.#awayAt].filter(([, at]) => now - at < BACK_MILLISECONDS);
    const lines = lately.map(([seat, at]) => element("p", {}, sideName(this.sides[seat]), at === now ? " has left the table." : " is back."));
    if (reply.rematch && this.app) lines.push(button("Go to the rematch", () => goToRematch(this.app, this.saved, reply.rematch), "primary"));
    if (lines.map((line) => line.textContent).join("") !== byId("presence").textContent) byId("presence").replaceChildren(...lines);
  }

  /** Whoever only turns to the same game's review has not left. */
  stop() {
    clearInterval(this.#timer);
    this.#timer = null;
    removeEventListener("pagehide", this.#leave);
    byId("presence").replaceChildren();
    if (!location.hash.includes(this.saved.id)) this.#leave();
  }
}
