// Which screen the address stands for, and the controls that all of them share.

import { ask } from "./api.js";
import { attempt, byId, openDialog, showRules, showTrouble } from "./dom.js";
import { LiveGame } from "./table/live.js";
import { listGames, setUpLobby } from "./lobby/lobby.js";
import { recall, remember } from "./memory.js";
import { ReplayViewer } from "./table/replay.js";

let screen = null;

function enter(next) {
  screen?.close();
  screen = next;
  showTrouble(null);
  byId("lobby").hidden = Boolean(next);
  byId("room").hidden = byId("tools").hidden = !next;
  byId("title").textContent = "Cardclash";
  if (next) next.start();
  else listGames();
}

/** Turn a link with a secret in it into an address without one. The host may be in the next tab, so it names the seat. */
async function takeSeat(link) {
  const [kind, id, secret = ""] = link.split("/");
  const path = `games/${encodeURIComponent(id)}`;
  const { seat, token = secret } = await (kind === "join"
    ? ask(`${path}/join`, { body: { invitation: secret } })
    : ask(path, { token: secret, query: { view: false } }));
  const address = `game/${id}/${seat}`;
  remember(address, { ...recall(address), id, seat, tokens: [...Array(seat).fill(null), token] });
  if (kind === "join") remember(link, address); // An invitation is spent by now.
  return address;
}

async function followAddress() {
  let address = location.hash.slice(1);
  enter(null);
  if (/^(join|seat)\//.test(address)) {
    address = recall(address) ?? (await takeSeat(address));
    history.replaceState(null, "", `#${address}`);
  }
  if (!/^(game|replay)\//.test(address)) return;
  const [saved, isReplay] = [recall(address), address.startsWith("replay/")];
  if (saved) return enter(new (isReplay ? ReplayViewer : LiveGame)(app, address, saved));
  throw new Error(isReplay ? "That replay was not opened in this tab." : "That game was not opened in this browser. Use a link to your seat, or an invitation.");
}

const app = {
  catalogue: null,

  open(address, saved = recall(address)) {
    remember(address, saved);
    // A game that follows another takes its place, so that Back still leads to the lobby.
    const follows = screen && address.startsWith("game/");
    history[follows ? "replaceState" : "pushState"](null, "", `#${address}`);
    attempt(followAddress);
  },

  async deal(request) {
    const opened = await ask("games", { body: { ...request, paced: true, take_backs: true } });
    app.open(`game/${opened.id}`, { ...opened, seat: opened.tokens.findIndex(Boolean) });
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
byId("link-button").onclick = () => screen.position && screen.offerLink();
byId("concede-button").onclick = () => screen.position && screen.offerToConcede();
for (const id of ["felt", "bar"]) {
  // Capturing, so that the click that makes a move is not also taken to skip it.
  byId(id).addEventListener("click", ({ target }) => target.closest(".peek, .unfold, #transport") || screen?.hurry(), true);
}

/** At the table the space bar only ever skips. Browsers press the focused button on its way up. */
const skips = (event) => screen && event.key === " " && !openDialog() && !event.target.closest("select, input");

addEventListener("keyup", (event) => skips(event) && event.preventDefault());
addEventListener("keydown", (event) => {
  if (skips(event)) {
    event.preventDefault();
    screen.hurry();
  }
  if (!screen || event.ctrlKey || event.metaKey || event.altKey || openDialog()) return;
  const key = event.key.toLowerCase();
  if (key === "r") readRules();
  if (key === "h") byId("hint-button").click();
  if (event.target.closest("select, input")) return;
  if (key === "arrowleft" || key === "arrowright") screen.step?.(key === "arrowleft" ? -1 : 1);
});

attempt(async () => {
  app.catalogue = await ask("catalogue");
  setUpLobby(app);
  onpopstate = () => attempt(followAddress);
  await attempt(followAddress);
});
