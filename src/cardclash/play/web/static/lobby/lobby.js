// Choosing a game, its players and its options.

import { ask } from "../api.js";
import { asSentence, attempt, button, byId, element, part, readable, showRules } from "../dom.js";
import { recall, remember, savedGames } from "../memory.js";
import { fileMenu, fill, firstOpponent, optionMenu, placesOf, seatLabel, seatMenu, startingChoice, valueOf } from "./menus.js";
import { art } from "../table/pieces.js";

const MAX_REPLAY_BYTES = 1_000_000;
const UNFOLDED_OPTIONS = 3;

/** `options` go by game, and `files` by place, so that a deck goes along to another tile. */
const chosen = { game: null, players: ["human"], options: {}, files: {}, rolls: true, ...recall("lobby") };
let game = null;
let checks = 0;
let showsHouseRules = false;
/** The opponents that can play with the options, as far as the server has said. */
let fitting = [];

const optionValue = ({ name, value }) => ({ [name]: value, ...chosen.options[game.name] })[name];
const isChanged = (option) => optionValue(option) !== option.value;
const isRolled = () => game.rolls_for_seats && chosen.rolls;

function fileChoice(option, place) {
  const choice = chosen.files[place];
  return choice && (option.given || !choice.given) ? choice : startingChoice(option);
}

function players() {
  const count = game.options.find(({ name }) => name === "players");
  return Array.from({ length: count ? optionValue(count) : game.players }, (_, seat) => chosen.players[seat] ?? firstOpponent(fitting));
}

/** The server names an option as a program would give it. */
function inOurWords(text) {
  const label = (name) => game.file_options.find((option) => option.name === name)?.label ?? readable(name);
  return text.replace(/\b(with |in )?option (\w+)/g, (_, where, name) => `${where ? "under " : ""}“${label(name)}”`);
}

/** What the server makes of the choices: the game's rules, and the `request` that deals it. */
async function check() {
  const [files, seated] = [{}, players()];
  const options = Object.fromEntries(game.options.map((option) => [option.name, optionValue(option)]));
  for (const option of game.file_options) {
    options[option.name] = valueOf(option, placesOf(option).map((place) => fileChoice(option, place)), files);
  }
  const request = {
    game: game.name,
    players: seated.map((name) => (name === "guest" ? "human" : name)),
    invited: seated.flatMap((name, seat) => (name === "guest" ? [seat] : [])),
    roll_for_seats: isRolled(),
  };
  const setup = await ask("setup", { body: { game: game.name, players: request.players, options, files } }).catch((error) => {
    throw Object.assign(error, { message: inOurWords(error.message) });
  });
  const objections = Object.keys(setup.unavailable).map((name) => `Choose another player than ${name}, who cannot play this game with these options.`);
  if (seated.includes("guest") && !seated.includes("human")) objections.push("Take a seat yourself, or invite nobody.");
  return { ...setup, objections, notes: setup.notes.map(inOurWords), request: { ...request, options: setup.options } };
}

async function remark() {
  const mine = ++checks;
  const { notes = [], objections, opponents = fitting } = await check().catch((error) => ({ objections: [error.message] }));
  if (mine !== checks) return;
  const item = (className) => (words) => element("li", { className }, asSentence(words));
  byId("remarks").replaceChildren(...objections.map(item("objection")), ...notes.map(item("note")));
  if (opponents.join() !== fitting.join()) {
    fitting = opponents;
    keepingFocus(drawSeats); // Not the options, in which somebody may be typing.
    remark();
  }
}

function pick(each) {
  [game, chosen.game, fitting] = [each, each.name, Object.keys(each.opponents)];
}

function change(edit, redraws = true) {
  edit();
  remember("lobby", chosen);
  if (redraws) keepingFocus(drawChoices);
  remark();
}

function drawOptions() {
  const reset = button("Back to the usual rules", () => change(() => delete chosen.options[game.name]));
  // It keeps its room, or leaving a field by a click on Deal would move Deal from under the pointer.
  const offerReset = () => (reset.style.visibility = game.options.some(isChanged) ? "" : "hidden");
  offerReset();
  // Drawing anew would take a field away from under the pointer or the Tab key.
  const choose = (option) => (value) => {
    change(() => ((chosen.options[game.name] ??= {})[option.name] = value), !option.number);
    offerReset();
  };
  const rows = game.options.map((option) => optionMenu(option, optionValue(option), choose(option)));
  const [first, folded] = [rows.slice(0, UNFOLDED_OPTIONS), rows.slice(UNFOLDED_OPTIONS)];
  const open = showsHouseRules || game.options.slice(UNFOLDED_OPTIONS).some(isChanged);
  const more = element("details", { open }, element("summary", {}, "More house rules"), folded);
  more.ontoggle = () => (showsHouseRules = more.open);
  fill("options", [...first, ...(folded.length ? [more] : []), reset]);
}

function keepingFocus(draw) {
  const controls = () => [...document.querySelectorAll(".choices :is(select, button, summary, [type=checkbox], [type=number])")];
  const focused = controls().indexOf(document.activeElement);
  draw();
  if (focused >= 0) controls()[focused]?.focus();
}

function drawSeats() {
  const seats = players().map((player, seat) =>
    seatMenu(game, fitting, seatLabel(seat, isRolled()), player, (choice, redraws) => change(() => (chosen.players[seat] = choice), redraws)),
  );
  const roll = element("input", { type: "checkbox", id: "roll", checked: chosen.rolls });
  roll.onchange = () => change(() => (chosen.rolls = roll.checked));
  const rolling = game.rolls_for_seats ? [element("label", { className: "tick" }, roll, " Roll for Player One")] : [];
  fill("seats", [...seats, ...rolling, element("p", { className: "note" }, "Give every seat to an agent to watch them play.")]);
}

function drawChoices() {
  drawSeats();
  drawOptions();
  const choose = (place) => (choice) => attempt(async () => (chosen.files[place] = await choice)).then(() => change(() => {}));
  fill("files", game.file_options.flatMap((option) =>
    placesOf(option).map((place) => fileMenu(option, place, fileChoice(option, place), choose(place))),
  ));
  byId("options").hidden = !game.options.length;
  byId("files").hidden = !game.file_options.length;
}

function tile(each) {
  const onchange = () => change(() => pick(each));
  return element(
    "label",
    { className: "tile", variables: { colour: each.colour } },
    element("input", { type: "radio", name: "game", value: each.name, checked: each === game, onchange }),
    art(each.emblem),
    element("b", {}, each.title),
    part("summary", each.summary),
  );
}

async function deal(app) {
  byId("start-button").disabled = true;
  byId("start-note").textContent = "Shuffling. A game's first deal compiles its rules, which can take a minute.";
  try {
    const { objections, request } = await check();
    if (objections.length) throw new Error(objections[0]);
    await app.deal(request);
  } finally {
    byId("start-button").disabled = false;
    byId("start-note").textContent = "";
  }
}

async function loadReplay(app, file) {
  try {
    if (file.size > MAX_REPLAY_BYTES) throw new Error("it is larger than 1 MB");
    const replay = await file.text();
    if (!JSON.parse(replay)?.actions) throw new Error("it lists no actions");
    app.open(`replay/${Date.now()}`, { replay });
  } catch (error) {
    throw new Error(`${file.name} is damaged, or is not a replay: ${error.message}`);
  }
}

export function listGames() {
  const games = savedGames();
  for (const [id, over] of [["open-games", false], ["finished-games", true]]) {
    const rows = games.filter(([, { summary }]) => Boolean(summary.over || summary.missing) === over).map(([address, { summary }]) => {
      const when = new Date(summary.at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
      const words = [element("b", {}, summary.title), part("", summary.players.join(" against ")), part("", summary.standing), part("note", when)];
      return element("li", {}, element("a", { href: `#${address}` }, words));
    });
    byId(id).hidden = !rows.length;
    byId(id).lastElementChild.replaceChildren(...rows);
  }
}

export function setUpLobby(app) {
  const { games, featured } = app.catalogue;
  // What the server was started with counts for more than what was chosen on another day.
  const served = JSON.stringify([featured, games.map((each) => [each.options, each.file_options, each.agents])]);
  if (chosen.served !== served) {
    Object.assign(chosen, { served, game: featured, players: ["human"], options: {} });
    const given = games.flatMap((each) => each.file_options).filter((option) => option.given);
    for (const place of given.flatMap(placesOf)) delete chosen.files[place];
  }
  change(() => pick(games.find(({ name }) => name === chosen.game) ?? games[0]));
  fill("games", games.map(tile));
  byId("new-game").onsubmit = (event) => {
    event.preventDefault();
    attempt(() => deal(app));
  };
  byId("read-button").onclick = () => attempt(async () => showRules((await check()).how_to_play, game));
  byId("load-button").onclick = () => byId("replay-file").click();
  byId("replay-file").onchange = async ({ target }) => {
    const [file] = target.files;
    if (file) await attempt(() => loadReplay(app, file));
    target.value = "";
  };
}
