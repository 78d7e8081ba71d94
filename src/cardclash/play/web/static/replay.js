// Stepping through a finished game. `saved` has the `replay` as text, the `step` and the `seat`.

import { ask } from "./api.js";
import { button, byId } from "./dom.js";
import * as room from "./room.js";
import { Screen, download } from "./screen.js";

export class ReplayViewer extends Screen {
  #running = false;
  #seatShown;

  start() {
    this.saved = { step: 0, seat: null, ...this.saved };
    byId("hint-button").hidden = byId("concede-button").hidden = true;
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
    this.enqueue(async () => {
      const { replay, seat } = this.saved;
      if (step !== this.saved.step) return; // The slider has moved on since.
      const position = await ask("replay", { body: replay, query: { step, seat } });
      if (this.closed) return;
      if (seat !== this.#seatShown) room.clear();
      [this.position, this.#seatShown] = [position, seat];
      this.#running &&= step < position.last_step;
      this.#show();
      if (this.#running) this.later(() => this.#goTo(step + 1, true));
    });
  }

  #show() {
    const { position, saved } = this;
    Object.assign(byId("slider"), { max: position.last_step, value: saved.step });
    byId("run-button").textContent = this.#running ? "Pause" : "Play";
    const seats = position.table.sides.map((side, seat) => [seat, side.name]);
    this.offerViewers([["", "everyone"], ...seats], saved.seat ?? "", (seat) => {
      saved.seat = seat;
      this.#goTo(saved.step, false);
    });
    room.show({
      position,
      log: position.log,
      bottom: saved.seat ?? Math.max(position.players.indexOf("human"), 0),
      headline: `Step ${position.step} of ${position.last_step}. ${position.standing}`,
      actions: [button("Save replay", () => download(saved.replay, `${position.game}-replay.json`))],
    });
  }
}
