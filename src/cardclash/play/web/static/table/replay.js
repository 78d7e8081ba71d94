// Stepping through a finished game. `saved` has the `replay` as text, the `step`, the `seat`, and
// whether it is being `reviewed`. One from a `table` has that address, the viewer's `own` seat,
// and whether there was `company`.

import { ask } from "../api.js";
import { attempt, button, byId, download, element } from "../dom.js";
import { recall } from "../memory.js";
import { Presence } from "./company.js";
import { newsFrom } from "./log.js";
import { drawReview, markStep } from "./review.js";
import * as room from "./room.js";
import { Screen } from "./screen.js";

export class ReplayViewer extends Screen {
  #running = false;
  #seatShown;
  /** The move of the review that was last clicked. */
  #lesson = null;
  #presence = null;

  start() {
    this.saved = { step: 0, seat: null, ...this.saved };
    for (const id of ["hint-button", "link-button", "concede-button", "automatic-row"]) byId(id).hidden = true;
    newsFrom(null);
    byId("transport").hidden = byId("back-button").hidden = byId("slider").hidden = false;
    byId("back-button").onclick = () => this.step(-1);
    byId("forward-button").onclick = () => this.step(1);
    byId("slider").oninput = () => this.#goTo(Number(byId("slider").value), false);
    byId("run-button").onclick = () => {
      const { step, last_step: last } = this.position;
      this.#goTo(step === last ? 0 : step, !this.#running);
    };
    this.#goTo(this.saved.step, false);
  }

  step(by) {
    if (this.position) this.#goTo(Math.min(Math.max(this.saved.step + by, 0), this.position.last_step), false);
  }

  #goTo(step, running) {
    [this.saved.step, this.#running] = [step, running];
    this.hurry();
    this.enqueue(async () => {
      const { replay, seat } = this.saved;
      if (step !== this.saved.step) return; // The slider has moved on since.
      const goesOn = seat === this.#seatShown && step - this.position.step === 1;
      const position = await ask("replay", { body: replay, query: { step, seat, story_from: goesOn ? this.told : 0 } });
      if (this.closed) return;
      const isFirst = !this.position;
      [this.position, this.#seatShown, this.hurried] = [position, seat, step !== this.saved.step];
      this.#running &&= step < position.last_step;
      await this.#show(goesOn);
      const table = isFirst && !this.closed && this.saved.company && recall(this.saved.table);
      if (table) this.#presence = new Presence(table, position.table.sides, this.app);
      if (isFirst && this.saved.reviewed) this.#review();
      if (this.#running && !this.closed) this.later(() => this.#goTo(step + 1, true));
    });
  }

  get #own() {
    return this.saved.own ?? Math.max(this.position.players.indexOf("human"), 0);
  }

  #review() {
    this.saved.reviewed = true;
    byId("review").hidden = false;
    byId("review").replaceChildren(element("p", { role: "status" }, "The judge is going through the game."));
    const jump = (step, move = null) => {
      [this.#lesson, this.saved.seat] = [move, move?.seat ?? this.saved.seat];
      this.#goTo(step, false);
      scrollTo(0, 0);
    };
    attempt(async () => {
      const review = await ask("review", { body: this.saved.replay }).finally(() => (byId("review").hidden = true));
      if (this.closed) return;
      review.ending = JSON.parse(this.saved.replay).ending;
      drawReview(review, this.position, this.#own, jump);
      markStep(this.saved.step);
      const [worst] = review.costliest_by_seat[this.#own];
      if (worst && !this.saved.step) jump(worst.number - 1, worst);
      byId("review").scrollIntoView({ block: "nearest" });
    });
  }

  async #show(moving) {
    const { position, saved } = this;
    const { table, players, step, story } = position;
    Object.assign(byId("slider"), { max: position.last_step, value: saved.step });
    byId("run-button").textContent = this.#running ? "Pause" : "Play";
    this.offerViewers([["", "everyone"], ...table.sides.map((side, seat) => [seat, side.name])], saved.seat ?? "", (seat) => {
      saved.seat = seat;
      this.#goTo(saved.step, false);
    });
    const view = { bottom: saved.seat ?? this.#own, labels: players };
    await this.playOut(position, view, moving);
    if (this.closed) return;
    markStep(step);
    const move = this.#lesson?.number === step + 1 && this.#lesson.seat === saved.seat && this.#lesson;
    room.show({
      ...view,
      table,
      jumped: !moving,
      lesson: move && { move, game: this.game },
      moving: position.to_move,
      state: position.ending ? "over" : "",
      headline: [`Step ${step} of ${position.last_step}. `, ...story.standing],
      actions: [
        !saved.reviewed && this.game?.reviews && button("Review", () => this.#review()),
        saved.table ? button("Back to the table", () => this.app.open(saved.table)) : button("Save replay", () => download(saved.replay, `${position.game}-replay.json`)),
      ].filter(Boolean),
    });
  }

  close() {
    super.close();
    this.#presence?.stop();
    byId("review").hidden = true;
  }
}
