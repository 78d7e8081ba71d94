// A game on the server, played or watched. `saved` has its `id`, the `tokens` that this screen
// holds, the `seat` on show, and a `summary` for the lobby. Whoever dealt it has the `invitations`.

import { ask, call } from "../api.js";
import { attempt, button, byId, download, openDialog, sideName } from "../dom.js";
import { isWaiting } from "./clicks.js";
import { Presence, goToRematch } from "./company.js";
import { allCards } from "./felt.js";
import { cutLog, newsFrom } from "./log.js";
import { recall, remember } from "../memory.js";
import { drawCurtain, showNotices, showSeatLink } from "./notices.js";
import { headline, summary } from "./outcome.js";
import * as room from "./room.js";
import { Screen, pace } from "./screen.js";

/** Without other people, only another device of one's own can change the game. */
const [POLL_MILLISECONDS, LONE_POLL_MILLISECONDS] = [600, 3000];

const playsItself = (position) => position.openly_forced && !position.may_take_back && byId("automatic").checked;

export class LiveGame extends Screen {
  #moving = false;
  /** While the curtain is drawn: the `seat` that it waits for, and who was the `mover`. */
  #curtained = null;
  /** Whether several people may be looking: until somebody lifts a curtain. */
  #shared = true;
  #catchingUp = false;
  /** The position on show as text, to tell whether anything has changed. */
  #shownAs = null;
  /** What the clock will do next, if a click may bring it forward. */
  #next = null;
  #presence = null;

  get #watching() {
    return !this.position.players.includes("human");
  }

  /** The seats of the people at this screen. */
  get #here() {
    return this.#watching ? [] : this.saved.tokens.flatMap((token, seat) => (token ? [seat] : []));
  }

  get #people() {
    return this.position.players.filter((name) => name === "human").length;
  }

  start() {
    this.saved.movedAt ??= [];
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

  close() {
    super.close();
    this.#presence?.stop();
  }

  #request(path, more = {}, seat = this.saved.seat) {
    return [`games/${this.saved.id}${path}`, { token: this.saved.tokens[seat], ...more }];
  }

  /** The reply is shown no sooner than after `pause`. */
  #update(path, body, pause = 0) {
    this.enqueue(async () => {
      this.#next = null;
      if (this.#curtained) return this.#mindCurtain(false);
      const query = { view: false, table: true, story_from: this.told };
      const [{ story, ...position }] = await Promise.all([ask(...this.#request(path, { body, query })), this.wait(pause)]);
      if (this.closed) return;
      const before = this.position;
      if (!body && before?.may_take_back && position.move_number !== before.move_number && this.told) {
        // Another device has taken over a half-made move, whose lines of the log may be untrue now.
        cutLog(0);
        this.#catchingUp = true;
        return this.#update("");
      }
      const isNew = Boolean(body) || story.beats.length > 0 || JSON.stringify(position) !== this.#shownAs;
      this.#shownAs = JSON.stringify(position);
      if (isNew) {
        this.position = { ...position, story };
        this.rules = story.how_to_play ?? this.rules;
        this.saved.summary = summary(this.position, this.game, this.#here);
        if (before && !before.rematch && position.rematch) return goToRematch(this.app, this.saved, position.rematch);
        if (this.#people > 1) this.#presence ??= new Presence(this.saved, position.table.sides);
        if (this.#shared && this.#here.length > 1 && (await this.#keepsSecrets())) return this.#drawCurtain(this.#nextHere);
        this.waited ||= Boolean(before) && !body;
        await this.#show(Boolean(before));
      }
      if (!this.closed) this.#goOn();
    });
  }

  refused(error) {
    const wasMoving = this.#moving;
    [this.#moving, this.#shownAs] = [false, null];
    if (error.status === 404) {
      // It may yet be in another store, so its tokens are kept.
      this.saved.summary &&= { ...this.saved.summary, missing: true, standing: "Not on this server" };
      remember(this.address, this.saved);
      this.app.toLobby(new Error("The server does not have that game. It lets one go that has been left for 30 days."));
    } else if (error.status === 403) this.app.toLobby(new Error("Somebody else has taken that seat with its invitation."));
    // The game had moved on, perhaps so that the move was no longer legal.
    else if (error.status === 409 || wasMoving) this.#update("");
    else if (this.position) this.retry(error, () => this.#update(""));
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
    // Only the mover is told why a card cannot be played.
    const faces = (table) => allCards(table).map((face) => ({ ...face, why_not: "" }));
    return new Set(seen.map(({ table, log }) => JSON.stringify([faces(table), log]))).size > 1;
  }

  #drawCurtain(seat) {
    if (this.closed) return;
    room.clear();
    byId("concede-button").hidden = byId("link-button").hidden = true;
    [this.#curtained, this.#shared, this.#moving] = [{ seat, mover: this.position.to_move }, false, false];
    showNotices(this.position, this.saved, this.#labels, this.app.catalogue);
    drawCurtain(this.position.table.sides[seat], () => this.enqueue(() => this.#mindCurtain(true)));
    this.later(() => this.#update(""), POLL_MILLISECONDS);
  }

  /** Another device may have moved meanwhile, so that somebody else is sitting here now. */
  async #mindCurtain(lifts) {
    if (!this.#curtained) return this.#goOn();
    const { seat, mover } = this.#curtained;
    const { to_move: now } = await ask(...this.#request("", { query: { view: false } }));
    if (now !== mover && now !== seat && (now === null || this.#here.includes(now))) {
      this.#shared = true;
      this.#turnTo(seat);
    } else if (lifts) this.#turnTo(seat);
    else this.later(() => this.#update(""), POLL_MILLISECONDS);
  }

  #turnTo(seat) {
    [this.saved.seat, this.#curtained, this.#shownAs] = [seat, null, null];
    // Catching up on the moves since this seat last looked would be slow, and the news says enough.
    this.#catchingUp = true;
    room.clear();
    this.#update("");
  }

  /** Another person at this screen is to move. A move that all can see to be forced needs no look at their cards. */
  async #handOver(seat) {
    if (this.position.to_move !== seat) return this.#goOn();
    const theirs = await ask(...this.#request("", { query: { view: false, table: true } }, seat));
    const hasSecrets = !playsItself(theirs) && (await this.#keepsSecrets());
    // What is being read or confirmed in a dialog belongs to the seat on show.
    if (openDialog()) this.#goOn();
    else if (playsItself(theirs)) {
      const body = { action: theirs.legal_actions[0], move_number: theirs.move_number };
      await ask(...this.#request("/moves", { body, query: { view: false } }, seat));
      this.#update("");
    } else if (hasSecrets) this.#drawCurtain(seat);
    else {
      [this.saved.seat, this.#shared] = [seat, true];
      this.#update("");
    }
  }

  #soon(job) {
    this.#next = () => {
      this.#next = null;
      job();
    };
    this.waited ||= pace() > 0;
    this.later(this.#next, this.hurried ? 0 : pace());
  }

  #goOn() {
    const { position } = this;
    const [isOwnTurn, hasGuests] = [!this.#watching && position.legal_actions.length > 0, this.#people > this.#here.length];
    const looksOn = this.#watching || position.out;
    // A skip lasts until one's own next turn. For whoever has none, it skips a single move.
    if (!position.agent_to_move || looksOn) this.hurried = false;
    if (this.saved.paused || (position.ending && (position.rematch || !hasGuests))) return;
    if (position.agent_to_move && looksOn) this.#soon(() => this.#update("/advance", {}));
    else if (position.agent_to_move) {
      // The agent thinks during the pause, whose length then does not tell whether it had a choice.
      // The roll for seats needs a moment more.
      this.#update("/advance", {}, position.log_length || !position.seat_rolls.length ? pace() : 2 * pace());
    } else if (isOwnTurn && playsItself(position)) this.#soon(() => this.#play(position.table.moves[0]));
    else if (!isOwnTurn && this.#here.includes(position.to_move)) this.#soon(() => this.enqueue(() => this.#handOver(position.to_move)));
    else this.later(() => this.#update(""), hasGuests ? POLL_MILLISECONDS : LONE_POLL_MILLISECONDS);
  }

  /** A click while nothing can be chosen cuts the waiting short. */
  hurry() {
    if (!isWaiting()) return;
    super.hurry();
    if (this.#next) this.later(this.#next, 0);
  }

  #pause(paused) {
    [this.saved.paused, this.#next] = [paused, null];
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
    if (!playsItself(this.position)) this.saved.movedAt[this.saved.seat] = this.told;
    this.#send("/moves", { action: move.action });
  }

  #afterwards() {
    const { saved, app, address } = this;
    const replay = () => call(...this.#request("/replay"));
    const own = this.#here.length ? saved.seat : null;
    const study = async (reviewed) => app.open(`replay/${saved.id}`, { replay: await replay(), reviewed, own, table: address, company: this.#people > this.#here.length });
    const offer = (label, job, look) => button(label, () => attempt(job), look);
    const again = async () => goToRematch(app, saved, await ask(...this.#request("/rematch", { body: {} })));
    return [
      offer(this.position.rematch ? "Go to the rematch" : "Play again", again, "primary"),
      this.game?.reviews && offer("Review", () => study(true)),
      offer("Step through it", () => study(false)),
      offer("Save replay", async () => download(await replay(), `${this.position.game}-replay.json`)),
    ].filter(Boolean);
  }

  get #labels() {
    const here = this.#here;
    const person = (each) => (!here.includes(each) ? "Guest" : here.length > 1 ? "At this screen" : "You");
    return this.position.players.map((name, each) => (name === "human" ? person(each) : name));
  }

  async #show(moving) {
    const { position } = this;
    const { table, ending, seat } = position;
    const watching = this.#watching;
    const view = { bottom: seat, labels: this.#labels };
    byId("concede-button").hidden = watching || position.out;
    byId("automatic-row").hidden = byId("link-button").hidden = watching;
    byId("transport").hidden = !watching || Boolean(ending);
    byId("run-button").textContent = this.saved.paused ? "Play" : "Pause";
    this.offerViewers(table.sides.map((side, each) => [each, side.name]), seat, (each) => this.enqueue(() => this.#turnTo(each)));
    newsFrom(watching || position.out ? null : (this.saved.movedAt[seat] ?? 0));
    await this.playOut(position, view, moving && !this.#catchingUp);
    this.#catchingUp = false;
    if (this.closed) return;
    const moves = watching ? [] : table.moves;
    showNotices(position, this.saved, view.labels, this.app.catalogue);
    room.show({
      ...view,
      table,
      moves,
      moving: position.to_move,
      state: ending ? "over" : !moves.length ? "waiting" : playsItself(position) ? "forced" : "yours",
      play: (move) => this.#play(move),
      takeBack: position.may_take_back && (() => this.#send("/take_back")),
      headline: headline(position, this.game, this.#here),
      actions: ending ? this.#afterwards() : [],
      isSudden: this.waited,
    });
    this.#moving = this.waited = false;
    const advised = this.#advise();
    if (watching) await advised;
  }

  /** A watched seat explains itself. A person is advised by the judge of the review. */
  async #advise() {
    const { position, game } = this;
    if (!this.saved.hints || this.#curtained || position.legal_actions.length < 2) return room.showHint(position.table, null);
    const agent = this.#watching ? position.players[position.seat] : null;
    // The game goes on without a hint that fails.
    const advice = await ask(...this.#request("/hint", { query: { agent } })).catch(() => null);
    if (this.saved.hints) room.showHint(position.table, advice && { ...advice, game, agent: agent ?? game.preferred_agent });
  }

  toggleHints() {
    byId("hint-button").ariaPressed = this.saved.hints = !this.saved.hints;
    remember(this.address, this.saved);
    this.#advise();
  }

  offerLink() {
    const { id, tokens, seat } = this.saved;
    showSeatLink(this.position.table.sides[seat], `seat/${id}/${tokens[seat]}`, this.app.catalogue);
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
