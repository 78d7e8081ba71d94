// What a live game and a replay share: one request at a time, and a clock that plays moves out.

import { byId, element, openDialog, showTrouble } from "../dom.js";
import { cutLog, logLength, tell } from "./log.js";
import { recall, remember } from "../memory.js";
import * as room from "./room.js";

const RETRY_MILLISECONDS = 2000;
/** Of the pause between two moves. */
const BEAT = 0.85;

export const pace = () => Number(byId("pace").value);

/** The game stands still for whoever reads the rules. */
const dialogClosed = () => openDialog() && new Promise((wake) => openDialog().addEventListener("close", wake, { once: true }));

export class Screen {
  #queue = Promise.resolve();
  #timer = null;
  #wake = null;
  #troubled = false;
  closed = false;
  /** While it is set, nothing waits. */
  hurried = false;
  /** Whether there has been something to skip since the table last stood still. */
  waited = false;
  position = null;
  rules = [];

  /** `app` has `catalogue`, `open(address, saved)`, `deal(request)` and `toLobby(error)`. */
  constructor(app, address, saved) {
    Object.assign(this, { app, address, saved });
  }

  get game() {
    return this.app.catalogue.games.find((game) => game.name === this.position?.game);
  }

  enqueue(job) {
    this.#queue = this.#queue.then(async () => {
      if (this.closed) return;
      this.stopClock();
      try {
        await job();
        this.#recovered();
      } catch (error) {
        if (this.closed) return;
        if (error.passing) this.retry(error, () => this.enqueue(job));
        else this.refused(error);
      }
      remember(this.address, this.saved);
    });
  }

  retry(error, again) {
    this.#troubled = true;
    showTrouble(error, again);
    this.later(again, RETRY_MILLISECONDS);
  }

  #recovered() {
    if (this.#troubled && !this.closed) showTrouble(null);
    this.#troubled = false;
  }

  refused(error) {
    if (this.position) showTrouble(error);
    else this.app.toLobby(error);
  }

  /** Tell a position's story, with a pause after each beat if it is `moving`. `view` is as for `room.show`. */
  async playOut(position, view, moving) {
    const { beats, how_to_play: rules } = position.story;
    this.#recovered();
    this.rules = rules ?? this.rules;
    cutLog(position.log_length - beats.reduce((sum, beat) => sum + beat.lines.length, 0));
    let told = 0;
    for (const [number, beat] of beats.slice(0, -1).entries()) {
      if (!moving || !pace() || this.hurried || !beat.table) continue;
      tell(beats.slice(told, (told = number + 1)), position.table.sides);
      room.show({ ...view, table: beat.table, state: "playing", headline: [] });
      await this.wait(BEAT * pace());
      if (this.closed) return;
    }
    tell(beats.slice(told), position.table.sides);
  }

  async wait(milliseconds) {
    if (!milliseconds || this.hurried) return;
    this.waited = true;
    await new Promise((wake) => setTimeout((this.#wake = wake), milliseconds));
    await dialogClosed();
  }

  hurry() {
    this.hurried = true;
    this.#wake?.();
  }

  /** How much of the log is on show. */
  get told() {
    return logLength();
  }

  later(job, milliseconds = pace()) {
    this.stopClock();
    const timer = setTimeout(async () => {
      await dialogClosed();
      if (this.#timer === timer) job();
    }, milliseconds);
    this.#timer = timer;
  }

  stopClock() {
    clearTimeout(this.#timer);
    this.#timer = null;
  }

  offerViewers(choices, current, change) {
    const viewer = byId("viewer");
    const options = choices.map(([value, label]) => element("option", { value }, label));
    if (viewer.length !== options.length) viewer.replaceChildren(...options);
    viewer.value = current;
    viewer.onchange = () => change(viewer.value === "" ? null : Number(viewer.value));
  }

  close() {
    this.closed = true;
    this.stopClock();
    byId("viewer").replaceChildren();
    room.clear();
  }
}

byId("pace").value = recall("pace") ?? byId("pace").value;
byId("pace").onchange = () => remember("pace", byId("pace").value);
