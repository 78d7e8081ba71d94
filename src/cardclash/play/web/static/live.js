// A game on the server, played or watched. `saved` has its `id`, the `tokens` that this screen
// holds, and the `seat` on show. Whoever dealt it also has the `invitations` and the `request`.

import { ask, call } from "./api.js";
import { attempt, button, byId, download, sideName } from "./dom.js";
import { allCards } from "./felt.js";
import { recall, remember } from "./memory.js";
import { drawCurtain, showNotices } from "./notices.js";
import * as room from "./room.js";
import { Screen, pace } from "./screen.js";

const POLL_MILLISECONDS = 600;

const isForced = (position) => position.legal_actions.length === 1 && !position.may_take_back;
const playsItself = (position) => isForced(position) && byId("automatic").checked;

export class LiveGame extends Screen {
  #moving = false;
  #curtained = false;
  /** Whether several people may be looking: until somebody lifts a curtain. */
  #shared = true;
  #catchingUp = false;
  /** The position on show as text, to tell whether anything has changed. */
  #shownAs = null;
  /** What the clock will do next, if a click may bring it forward. */
  #next = null;

  get #watching() {
    return !this.position.players.includes("human");
  }

  /** The seats of the people at this screen. */
  get #here() {
    return this.#watching ? [] : this.saved.tokens.flatMap((token, seat) => (token ? [seat] : []));
  }

  start() {
    remember("last", this.address);
    byId("hint-button").hidden = false;
    byId("hint-button").ariaPressed = Boolean(this.saved.hints);
    byId("back-button").hidden = byId("slider").hidden = byId("transport").hidden = true;
    byId("automatic").onchange = () => {
      remember("automatic", byId("automatic").checked);
      this.#shownAs = null;
      this.#update("");
    };
    byId("run-button").onclick = () => this.#pause(!this.saved.paused);
    byId("forward-button").onclick = () => {
      this.#pause(true);
      this.#update("/advance", {});
    };
    this.#update("");
  }

  #request(path, more = {}, seat = this.saved.seat) {
    return [`games/${this.saved.id}${path}`, { token: this.saved.tokens[seat], ...more }];
  }

  #update(path, body) {
    this.enqueue(async () => {
      if (this.#curtained) return;
      this.#next = null;
      const query = { view: false, table: true, story_from: this.told };
      const { story, ...position } = await ask(...this.#request(path, { body, query }));
      if (this.closed) return;
      const before = this.position;
      const isNew = story.beats.length > 0 || JSON.stringify(position) !== this.#shownAs;
      if (isNew || body) this.position = { ...position, story };
      this.#shownAs = JSON.stringify(position);
      if (this.#shared && this.#here.length > 1 && (await this.#keepsSecrets())) return this.#drawCurtain(this.#nextHere);
      if (isNew || body) await this.#show(Boolean(before));
      if (!this.closed) await this.#goOn();
    });
  }

  refused(error) {
    [this.#moving, this.#shownAs] = [false, null];
    if (error.status === 404 || error.status === 403) {
      if (recall("last") === this.address) remember("last", null);
      this.app.toLobby(new Error("That game has expired, or the server was restarted."));
    } else if (error.status === 409) this.#update("");
    else super.refused(error);
  }

  get #nextHere() {
    return this.#here.includes(this.position.to_move) ? this.position.to_move : this.saved.seat;
  }

  /** Whether the people at this screen are shown different cards or told different things. */
  async #keepsSecrets() {
    if (this.position.ending) return false;
    const query = { view: false, table: true, log_from: 0 };
    const seen = await Promise.all(this.#here.map((seat) => ask(...this.#request("", { query }, seat))));
    return new Set(seen.map(({ table, log }) => JSON.stringify([allCards(table), log]))).size > 1;
  }

  #drawCurtain(seat) {
    if (this.closed) return;
    const side = this.position.table.sides[seat];
    room.clear();
    byId("concede-button").hidden = true;
    [this.#curtained, this.#shared, this.#moving] = [true, false, false];
    drawCurtain(side, () => this.#turnTo(seat));
  }

  #turnTo(seat) {
    [this.saved.seat, this.#curtained, this.#shownAs] = [seat, false, null];
    // Catching up on the moves since this seat last looked would be slow, and the news says enough.
    this.#catchingUp = true;
    room.clear();
    this.#update("");
  }

  /** Another person at this screen is to move. A forced move needs no look at their cards. */
  async #handOver(seat) {
    const theirs = await ask(...this.#request("", { query: { view: false } }, seat));
    const hasSecrets = !playsItself(theirs) && (await this.#keepsSecrets());
    if (document.querySelector("dialog[open]")) {
      // What is being read or confirmed there belongs to the seat on show.
      this.later(() => this.enqueue(() => this.#handOver(seat)), POLL_MILLISECONDS);
    } else if (playsItself(theirs)) {
      const body = { action: theirs.legal_actions[0], move_number: theirs.move_number };
      await ask(...this.#request("/moves", { body, query: { view: false } }, seat));
      this.#update("");
    } else if (hasSecrets) this.#drawCurtain(seat);
    else {
      [this.saved.seat, this.#shared] = [seat, true];
      this.#update("");
    }
  }

  #soon(job, milliseconds = pace()) {
    this.#next = job;
    this.later(job, this.hurried ? 0 : milliseconds);
  }

  async #goOn() {
    const { position, hurried } = this;
    const isOwnTurn = !this.#watching && position.legal_actions.length > 0;
    if (!position.agent_to_move) this.hurried = false;
    if (position.ending || this.saved.paused) return;
    // The roll for seats needs a moment.
    const wait = position.log_length || !position.seat_rolls.length ? pace() : 2 * pace();
    if (position.agent_to_move) this.#soon(() => this.#update("/advance", {}), wait);
    else if (isOwnTurn && isForced(position) && hurried) this.#play(position.table.moves[0]);
    else if (isOwnTurn && playsItself(position)) this.#soon(() => this.#play(position.table.moves[0]));
    else if (!isOwnTurn && this.#here.includes(position.to_move)) {
      this.#soon(() => this.enqueue(() => this.#handOver(position.to_move)));
    } else if (position.players.filter((name) => name === "human").length > this.#here.length) {
      this.later(() => this.#update(""), POLL_MILLISECONDS);
    }
  }

  /** A click while nothing can be chosen skips ahead, and makes the next move if that is forced. */
  hurry() {
    if (!["playing", "waiting", "forced"].includes(byId("bar").className)) return;
    super.hurry();
    const next = this.#next;
    this.#next = null;
    if (next) this.later(next, 0);
  }

  #pause(paused) {
    this.saved.paused = paused;
    byId("run-button").textContent = paused ? "Play" : "Pause";
    this.enqueue(() => this.#goOn());
  }

  #send(path, body) {
    if (this.#moving) return;
    [this.#moving, this.#next, this.hurried] = [true, null, false];
    byId("bar").className = "waiting";
    this.#update(path, { ...body, move_number: this.position.move_number });
  }

  #play(move) {
    this.#send("/moves", { action: move.action });
  }

  #headline() {
    const { ending, out, rewards, seat, story, awaited, to_move: mover } = this.position;
    const besides = (words) => [`${words} `, ...story.standing];
    if (!ending && awaited.includes(mover)) return ["Waiting for ", mover, " to join."];
    if (this.#here.length !== 1 || !out) return story.standing;
    if (!ending) return besides("You are out.");
    if (this.game?.pays_amounts) {
      const amount = rewards[seat];
      const outcome = amount ? `You ${amount > 0 ? "win" : "lose"} ${Math.abs(amount)}.` : "You break even.";
      return ending.how === "played_out" ? [outcome] : besides(outcome);
    }
    if (ending.how !== "played_out" || rewards.length > 2) return rewards[seat] === 1 ? besides("You win!") : story.standing;
    return [rewards[seat] > 0 ? "You win!" : rewards[seat] < 0 ? "You lose." : "A draw."];
  }

  #afterwards() {
    const { saved, app } = this;
    const replay = () => call(...this.#request("/replay"));
    const study = async (reviewed) => app.open(`replay/${saved.id}`, { replay: await replay(), reviewed });
    const offer = (label, job, look) => button(label, () => attempt(job), look);
    return [
      saved.request && offer("Play again", () => app.deal(saved.request), "primary"),
      offer("Review", () => study(true)),
      offer("Step through it", () => study(false)),
      offer("Save replay", async () => download(await replay(), `${this.position.game}-replay.json`)),
    ].filter(Boolean);
  }

  async #show(moving) {
    const { position } = this;
    const { table, ending, seat } = position;
    const [watching, here] = [this.#watching, this.#here];
    const person = (each) => (!here.includes(each) ? "Guest" : here.length > 1 ? "At this screen" : "You");
    const labels = position.players.map((name, each) => (name === "human" ? person(each) : name));
    const view = { bottom: seat, labels };
    byId("concede-button").hidden = watching || position.out;
    byId("automatic-row").hidden = watching;
    byId("transport").hidden = !watching || Boolean(ending);
    byId("run-button").textContent = this.saved.paused ? "Play" : "Pause";
    this.offerViewers(table.sides.map((side, each) => [each, side.name]), seat, (each) => this.enqueue(() => this.#turnTo(each)));
    await this.playOut(position, view, moving && !this.#catchingUp);
    this.#catchingUp = false;
    if (this.closed) return;
    const moves = watching ? [] : table.moves;
    showNotices(position, this.saved, labels);
    room.show({
      ...view,
      table,
      moves,
      moving: position.to_move,
      state: ending ? "over" : !moves.length ? "waiting" : playsItself(position) ? "forced" : "yours",
      play: (move) => this.#play(move),
      takeBack: position.may_take_back && (() => this.#send("/take_back")),
      headline: this.#headline(),
      actions: ending ? this.#afterwards() : [],
    });
    this.#moving = false;
    const advised = this.#advise();
    if (watching) await advised;
  }

  async #advise() {
    const { position, game } = this;
    if (!this.saved.hints || position.legal_actions.length < 2) return room.showAdvice(position.table, null, null);
    // A watched seat explains itself. A person is advised by the strongest quick agent.
    const best = game.agents.includes("champion") ? "champion" : game.preferred_agent;
    const agent = this.#watching ? position.players[position.seat] : best;
    // The game goes on without a hint that fails.
    const advice = await ask(...this.#request("/hint", { query: { agent } })).catch(() => null);
    const chances = advice && game.actions.map((name) => advice.probabilities[name] ?? 0);
    if (this.saved.hints) room.showAdvice(position.table, agent, chances);
  }

  toggleHints() {
    byId("hint-button").ariaPressed = this.saved.hints = !this.saved.hints;
    remember(this.address, this.saved);
    this.#advise();
  }

  offerToConcede() {
    const [dialog, { table, seat }] = [byId("concede"), this.position];
    byId("concede-title").replaceChildren("Concede this game for ", sideName(table.sides[seat]), "?");
    byId("concede-warning").hidden = table.sides.length < 3;
    dialog.returnValue = "";
    dialog.onclose = () => {
      if (dialog.returnValue !== "yes") return;
      super.hurry();
      this.#update("/concede", {});
    };
    dialog.showModal();
  }
}

byId("automatic").checked = recall("automatic") ?? true;
