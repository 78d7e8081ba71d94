// A game on the server, played or watched. `saved` has its `id`, `tokens`, `players`, `seat`, and
// the `request` that began it.

import { ask, call } from "./api.js";
import { button, byId, showTrouble } from "./dom.js";
import * as room from "./room.js";
import { Screen, download } from "./screen.js";

const RETRY_MILLISECONDS = 2000;

export class LiveGame extends Screen {
  #log = [];
  #moving = false;

  get watching() {
    return !this.saved.request.players.includes("human");
  }

  start() {
    byId("hint-button").hidden = false;
    byId("hint-button").ariaPressed = Boolean(this.saved.hints);
    byId("back-button").hidden = byId("slider").hidden = true;
    byId("run-button").onclick = () => this.#pause(!this.saved.paused);
    byId("forward-button").onclick = () => {
      this.#pause(true);
      this.#update("/advance", {});
    };
    this.#update("");
  }

  #request(path, more = {}) {
    const { id, tokens, seat } = this.saved;
    return [`games/${id}${path}`, { token: tokens[seat], ...more }];
  }

  #update(path, body) {
    this.enqueue(async () => {
      const query = { view: false, table: true, log_from: this.#log.length };
      const position = await ask(...this.#request(path, { body, query })).finally(() => (this.#moving = false));
      if (this.closed) return;
      this.position = position;
      this.#log.push(...position.log);
      this.#show();
      await this.#advise();
      this.#goOn();
    });
  }

  failed(error) {
    if (error.status === 404) this.app.toLobby(new Error("That game has expired, or the server was restarted."));
    else if (error.status === 409) this.#update("");
    else {
      super.failed(error);
      if (!error.status && !this.closed) this.later(() => this.#update(""), RETRY_MILLISECONDS);
    }
  }

  #goOn() {
    if (!this.closed && this.position.agent_to_move && !this.saved.paused) this.later(() => this.#update("/advance", {}));
  }

  #pause(paused) {
    this.saved.paused = paused;
    byId("run-button").textContent = paused ? "Play" : "Pause";
    this.enqueue(() => this.#goOn());
  }

  #play(move) {
    if (this.#moving) return;
    this.#moving = true;
    this.#update("/moves", { action: move.action, move_number: this.position.move_number });
  }

  #headline() {
    const { ending, out, rewards, seat, standing } = this.position;
    if (this.watching || !out) return null;
    if (!ending) return `You are out. ${standing}`;
    if (this.game?.pays_amounts) {
      const amount = rewards[seat];
      const outcome = amount ? `You ${amount > 0 ? "win" : "lose"} ${Math.abs(amount)}.` : "You break even.";
      return ending.how === "played_out" ? outcome : `${outcome} ${standing}`;
    }
    if (ending.how !== "played_out" || rewards.length > 2) return rewards[seat] === 1 ? `You win! ${standing}` : standing;
    return rewards[seat] > 0 ? "You win!" : rewards[seat] < 0 ? "You lose." : "A draw.";
  }

  #afterwards() {
    const replay = () => call(...this.#request("/replay"));
    const attempt = (job) => () => job().catch(showTrouble);
    return [
      button("Play again", attempt(() => this.app.deal(this.saved.request)), "primary"),
      button("Step through it", attempt(async () => this.app.open({ replay: await replay() }))),
      button("Save replay", attempt(async () => download(await replay(), `${this.position.game}-replay.json`))),
    ];
  }

  #show() {
    const { position, watching } = this;
    byId("concede-button").hidden = watching || position.out;
    byId("transport").hidden = !watching || Boolean(position.ending);
    byId("run-button").textContent = this.saved.paused ? "Play" : "Pause";
    this.offerViewers(position.table.sides.map((side, seat) => [seat, side.name]), position.seat, (seat) => {
      this.enqueue(() => {
        [this.saved.seat, this.#log] = [seat, []];
        room.clear();
      });
      this.#update("");
    });
    room.show({
      position,
      log: this.#log,
      bottom: position.seat,
      you: watching ? null : position.seat,
      play: watching ? null : (move) => this.#play(move),
      headline: this.#headline(),
      actions: position.ending ? this.#afterwards() : [],
    });
  }

  async #advise() {
    const { position, game } = this;
    if (!this.saved.hints || !position.legal_actions.length) return room.showAdvice(position, null, null);
    // A watched seat explains itself. A person is advised by the strongest quick agent.
    const best = game.agents.includes("champion") ? "champion" : game.preferred_agent;
    const agent = this.watching ? position.players[position.seat] : best;
    // The game goes on without a hint that fails.
    const advice = await ask(...this.#request("/hint", { query: { agent } })).catch(() => null);
    if (advice) room.showAdvice(position, agent, game.actions.map((name) => advice.probabilities[name] ?? 0));
  }

  toggleHints() {
    byId("hint-button").ariaPressed = this.saved.hints = !this.saved.hints;
    this.enqueue(async () => {
      await this.#advise();
      this.#goOn();
    });
  }

  concede() {
    this.#update("/concede", {});
  }
}
