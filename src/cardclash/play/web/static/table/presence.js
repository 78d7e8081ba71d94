// Tells the server that the people at this screen are there, and says when others leave or return.

import { ask } from "../api.js";
import { byId, element, sideName } from "../dom.js";

const BEAT_MILLISECONDS = 2000;
const BACK_MILLISECONDS = 8000;
/** Browsers slow the timers of a tab that stays hidden, whose person would then seem to come and go. */
const HIDDEN_MILLISECONDS = 60_000;

export class Presence {
  #timer;
  #visibleAt = Date.now();
  /** By seat: when each was last heard to be away. Nobody is, before the page has had time to say otherwise. */
  #awayAt = new Map();
  #began = Date.now();
  #leave = () => this.#say(false).catch(() => {});

  /** `request(path, more, seat)` gives the arguments for `ask`. */
  constructor(here, sides, request) {
    Object.assign(this, { here, sides, request });
    this.#timer = setInterval(() => this.#beat(), BEAT_MILLISECONDS);
    addEventListener("pagehide", this.#leave);
    this.#beat();
  }

  #say(present) {
    return Promise.all(this.here.map((seat) => ask(...this.request("/presence", { body: { present }, keepalive: !present }, seat))));
  }

  async #beat() {
    if (!document.hidden) this.#visibleAt = Date.now();
    if (Date.now() - this.#visibleAt > HIDDEN_MILLISECONDS) return;
    const [reply] = await this.#say(true).catch(() => []);
    const now = Date.now();
    if (!reply || !this.#timer || now - this.#began < BEAT_MILLISECONDS) return;
    for (const seat of reply.away) if (!this.here.includes(seat)) this.#awayAt.set(seat, now);
    const lately = [...this.#awayAt].filter(([, at]) => now - at < BACK_MILLISECONDS);
    const lines = lately.map(([seat, at]) => element("p", {}, sideName(this.sides[seat]), at === now ? " has left the table." : " is back."));
    if (lines.map((line) => line.textContent).join("") !== byId("presence").textContent) byId("presence").replaceChildren(...lines);
  }

  stop() {
    clearInterval(this.#timer);
    this.#timer = null;
    removeEventListener("pagehide", this.#leave);
    byId("presence").replaceChildren();
    this.#leave();
  }
}
