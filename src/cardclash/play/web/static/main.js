// Which screen is up, and the controls that all of them share.

import { ask, recall, remember } from "./api.js";
import { byId, element, showTrouble } from "./dom.js";
import { LiveGame } from "./live.js";
import { setUpLobby } from "./lobby.js";
import { ReplayViewer } from "./replay.js";

let screen = null;

function enter(next) {
  screen?.close();
  screen = next;
  byId("lobby").hidden = Boolean(next);
  byId("room").hidden = byId("tools").hidden = !next;
  byId("title").textContent = "Cardclash";
  next?.start();
}

const app = {
  catalogue: null,

  open(saved) {
    showTrouble(null);
    enter(saved.replay === undefined ? new LiveGame(app, saved) : new ReplayViewer(app, saved));
  },

  async deal(request) {
    const opened = await ask("games", { body: { ...request, paced: true } });
    app.open({ ...opened, request, seat: Math.max(request.players.indexOf("human"), 0) });
  },

  toLobby(error = null) {
    if (screen instanceof LiveGame) remember("last", error ? null : screen.saved);
    enter(null);
    remember("screen", null);
    byId("resume-button").hidden = !recall("last");
    showTrouble(error);
  },
};

function showRules() {
  const game = screen?.game;
  if (!game) return;
  const paragraphs = game.how_to_play.length ? game.how_to_play : [game.summary];
  byId("rules-text").replaceChildren(...paragraphs.map((text) => element("p", {}, text)));
  byId("rules").showModal();
  byId("rules").scrollTop = 0;
}

byId("rules-button").onclick = showRules;
byId("hint-button").onclick = () => screen.position && screen.toggleHints?.();
byId("leave-button").onclick = () => app.toLobby();
byId("resume-button").onclick = () => app.open(recall("last"));
byId("concede-button").onclick = () => Object.assign(byId("concede"), { returnValue: "" }).showModal();
byId("concede").onclose = () => byId("concede").returnValue === "yes" && screen.concede();

addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (!screen || modified || event.target.closest("dialog")) return;
  const key = event.key.toLowerCase();
  if (key === "r") showRules();
  if (key === "h") byId("hint-button").click();
  if (event.target.closest("select, input")) return;
  if (key === "arrowleft" || key === "arrowright") screen.step?.(key === "arrowleft" ? -1 : 1);
});

try {
  app.catalogue = await ask("catalogue");
  setUpLobby(app);
  const saved = recall("screen");
  if (saved) app.open(saved);
  else app.toLobby();
} catch (error) {
  showTrouble(error);
}
