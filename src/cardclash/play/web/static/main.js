// Which screen the address stands for, and the controls that all of them share.

import { ask } from "./api.js";
import { attempt, byId, showRules, showTrouble } from "./dom.js";
import { LiveGame } from "./live.js";
import { setUpLobby } from "./lobby.js";
import { keep, recall } from "./memory.js";
import { ReplayViewer } from "./replay.js";

let screen = null;

function enter(next) {
  screen?.close();
  screen = next;
  showTrouble(null);
  byId("lobby").hidden = Boolean(next);
  byId("room").hidden = byId("tools").hidden = !next;
  byId("resume-button").hidden = !recall(recall("last"));
  byId("title").textContent = "Cardclash";
  next?.start();
}

/** The invitation is spent by then, so the seat is remembered under the invitation's own address. */
async function join(address) {
  const [, id, invitation] = address.split("/");
  const { seat, token } = await ask(`games/${encodeURIComponent(id)}/join`, { body: { invitation: invitation ?? "" } });
  keep(address, { id, seat, tokens: [...Array(seat).fill(null), token] });
}

async function followAddress() {
  const address = location.hash.slice(1);
  enter(null);
  if (!/^(game|replay|join)\//.test(address)) return;
  if (address.startsWith("join/") && !recall(address)) await join(address);
  const saved = recall(address);
  if (!saved) throw new Error("That game was not opened in this browser. To take a seat in it, ask for an invitation link.");
  enter(new (address.startsWith("replay/") ? ReplayViewer : LiveGame)(app, address, saved));
}

const app = {
  catalogue: null,

  open(address, saved = recall(address)) {
    keep(address, saved);
    // A game that follows another takes its place, so that Back still leads to the lobby.
    const follows = screen && address.startsWith("game/");
    history[follows ? "replaceState" : "pushState"](null, "", `#${address}`);
    attempt(followAddress);
  },

  async deal(request) {
    const opened = await ask("games", { body: { ...request, paced: true, take_backs: true } });
    app.open(`game/${opened.id}`, { ...opened, request, seat: opened.tokens.findIndex(Boolean) });
  },

  toLobby(error = null) {
    history[error ? "replaceState" : "pushState"](null, "", location.pathname);
    enter(null);
    showTrouble(error);
  },
};

const readRules = () => screen?.game && showRules(screen.rules, screen.game);

byId("rules-button").onclick = readRules;
byId("hint-button").onclick = () => screen.position && screen.toggleHints?.();
byId("leave-button").onclick = () => app.toLobby();
byId("resume-button").onclick = () => app.open(recall("last"));
byId("concede-button").onclick = () => screen.position && screen.offerToConcede();
for (const id of ["felt", "bar"]) {
  // Capturing, so that the click that makes a move is not also taken to skip it.
  byId(id).addEventListener("click", ({ target }) => target.closest(".peek, #transport") || screen.hurry(), true);
}

addEventListener("keydown", (event) => {
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  if (!screen || modified || event.target.closest("dialog[open]")) return;
  const key = event.key.toLowerCase();
  if (key === "r") readRules();
  if (key === "h") byId("hint-button").click();
  if (event.target.closest("select, input")) return;
  if (key === " " && !event.target.closest("button")) {
    event.preventDefault();
    screen.hurry();
  }
  if (key === "arrowleft" || key === "arrowright") screen.step?.(key === "arrowleft" ? -1 : 1);
});

attempt(async () => {
  app.catalogue = await ask("catalogue");
  setUpLobby(app);
  onpopstate = () => attempt(followAddress);
  await attempt(followAddress);
});
