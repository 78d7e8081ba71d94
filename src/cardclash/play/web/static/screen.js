// What a live game and a replay share: one request at a time, and a clock that moves them on.

import { recall, remember } from "./api.js";
import { byId, element, showTrouble } from "./dom.js";
import * as room from "./room.js";

export class Screen {
  #queue = Promise.resolve();
  #timer = null;
  closed = false;

  /** `app` has `catalogue`, `open(screen)` and `toLobby(error)`. */
  constructor(app, saved) {
    this.app = app;
    this.saved = saved;
    this.position = null;
  }

  get game() {
    return this.app.catalogue.games.find((game) => game.name === this.position?.game);
  }

  enqueue(job) {
    clearTimeout(this.#timer);
    this.#queue = this.#queue.then(async () => {
      if (this.closed) return;
      try {
        await job();
        if (this.closed) return;
        showTrouble(null);
        remember("screen", this.saved);
      } catch (error) {
        if (!this.closed) this.failed(error);
      }
    });
  }

  failed(error) {
    if (this.position) showTrouble(error);
    else this.app.toLobby(error);
  }

  later(job, milliseconds = Number(byId("pace").value)) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(job, milliseconds);
  }

  stopClock() {
    clearTimeout(this.#timer);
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

export function download(text, name) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

byId("pace").value = recall("pace") ?? byId("pace").value;
byId("pace").onchange = () => remember("pace", byId("pace").value);
