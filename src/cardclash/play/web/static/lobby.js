// Choosing a game, its players and its options.

import { recall, remember } from "./api.js";
import { byId, element, part, readable, showTrouble } from "./dom.js";
import { art } from "./pieces.js";

const MAX_REPLAY_BYTES = 1_000_000;
const ORDINALS = ["First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth"];

function tile(game, checked, onchange) {
  return element(
    "label",
    { className: "tile", variables: { colour: game.colour } },
    element("input", { type: "radio", name: "game", value: game.name, checked, onchange }),
    art(game.emblem),
    element("b", {}, game.title),
    part("summary", game.summary),
  );
}

function menu(label, choices, value, properties) {
  const options = choices.map(([choice, words]) => element("option", { value: choice, selected: choice === value }, words));
  const select = element("select", properties, options);
  select.chosen = () => choices[select.selectedIndex][0];
  return element("label", { title: properties.title ?? "" }, part("", label), select);
}

const menus = (id) => [...byId(id).querySelectorAll("select")];
const fill = (id, rows) => byId(id).replaceChildren(byId(id).firstElementChild, ...rows);

function offerSeats(game, players) {
  const count = menus("options").find((select) => select.name === "players")?.chosen() ?? game.players;
  const isUsual = menus("options").every((select, place) => select.chosen() === game.options[place].value);
  const agents = game.agents.filter((name) => isUsual || name !== "optimal");
  const choices = [["human", "You"], ...agents.map((name) => [name, name])];
  const rows = Array.from({ length: count }, (_, seat) => {
    const known = choices.some(([name]) => name === players[seat]);
    const onchange = () => {
      // The page has one person, so taking a seat gives up the other.
      const chosen = menus("seats").map((select) => select.chosen());
      const isYou = (name, other) => name === "human" && other !== seat && chosen[seat] === "human";
      for (const [other, name] of chosen.entries()) {
        if (isYou(name, other)) menus("seats")[other].value = game.preferred_agent;
      }
    };
    return menu(`${ORDINALS[seat]} seat`, choices, known ? players[seat] : game.preferred_agent, { onchange });
  });
  fill("seats", [...rows, part("note", "Give every seat to an agent to watch them play.")]);
}

function offerChoices(game, last) {
  const words = (choice) => ({ true: "yes", false: "no" })[choice] ?? String(choice);
  const onchange = () => offerSeats(game, menus("seats").map((select) => select.chosen()));
  fill("options", game.options.map(({ name, value, choices, description }) => {
    const properties = { name, onchange, title: description.replaceAll("`", "") };
    return menu(readable(name), choices.map((each) => [each, words(each)]), last?.options[name] ?? value, properties);
  }));
  offerSeats(game, last?.players ?? ["human"]);
}

export function setUpLobby(app) {
  const { games, featured } = app.catalogue;
  const last = recall("request");
  let chosen = games.find((game) => game.name === (last?.game ?? featured)) ?? games[0];
  fill("games", games.map((game) => tile(game, game === chosen, () => offerChoices((chosen = game)))));
  offerChoices(chosen, last?.game === chosen.name ? last : null);

  byId("new-game").onsubmit = async (event) => {
    event.preventDefault();
    const options = Object.fromEntries(menus("options").map((select) => [select.name, select.chosen()]));
    const request = { game: chosen.name, players: menus("seats").map((select) => select.chosen()), options };
    remember("request", request);
    byId("start-button").disabled = true;
    byId("start-note").textContent = "Shuffling. A game's first deal compiles its rules, which can take a minute.";
    await app.deal(request).catch(showTrouble);
    byId("start-button").disabled = false;
    byId("start-note").textContent = "";
  };
  byId("load-button").onclick = () => byId("replay-file").click();
  byId("replay-file").onchange = async ({ target }) => {
    const [file] = target.files;
    if (!file) return;
    try {
      if (file.size > MAX_REPLAY_BYTES) throw new Error("it is larger than 1 MB");
      const replay = await file.text();
      JSON.parse(replay);
      app.open({ replay });
    } catch (error) {
      showTrouble(new Error(`${file.name} is damaged, or is not a replay: ${error.message}`));
    }
    target.value = "";
  };
}
