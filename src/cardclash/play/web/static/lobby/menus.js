// The lobby's menus for seats and for files. Each keeps what was chosen, whatever else changes.

import { button, byId, classes, element, part, readable } from "../dom.js";

const ORDINALS = ["First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth"];
const PEOPLE = { human: "You, or someone at this screen", guest: "Someone you invite by a link" };
const [DIAL, GENTLE_SKILL] = ["skill", 40];
const MAX_FILE_BYTES = 700_000;

export const fill = (id, rows) => byId(id).replaceChildren(byId(id).firstElementChild, ...rows);

/** `choices` are pairs of a value and its words. */
export function menu(label, choices, value, choose, properties = {}) {
  const options = choices.map(([choice, words]) => element("option", { value: choice, selected: choice === value }, words));
  const select = element("select", { ...properties, onchange: () => choose(choices[select.selectedIndex][0]) }, options);
  return element("label", { className: "menu" }, part("", label), select);
}

/** A number that does not fit is passed on all the same, for the server to say what would. */
function numberField(label, { least, most, may_be_empty }, value, choose, name) {
  const whenEmpty = name.startsWith("max_") ? "no limit" : "as usual";
  const [required, placeholder] = [!may_be_empty, may_be_empty ? whenEmpty : ""];
  const field = element("input", { type: "number", name, min: least, max: most, required, placeholder, value: value ?? "" });
  field.onchange = () => choose(field.value === "" ? null : field.valueAsNumber);
  return element("label", { className: "menu" }, part("", label), field);
}

/** `choose` may leave the lobby as it is drawn, so the row marks its own change. */
export function optionMenu({ name, choices, number, description, value: usual }, value, choose) {
  const words = (choice) => ({ true: "yes", false: "no" })[choice] ?? String(choice).replaceAll("_", " ");
  const label = readable(name).replace(/\b[ah]p\b/i, (letters) => letters.toUpperCase());
  const row = element("div", { className: classes("option", { changed: value !== usual }) });
  const mark = (choice) => {
    row.classList.toggle("changed", choice !== usual);
    choose(choice);
  };
  row.append(
    number ? numberField(label, number, value, mark, name) : menu(label, choices.map((each) => [each, words(each)]), value, mark, { name }),
    element("p", { className: "note" }, description.replaceAll("`", "")),
  );
  return row;
}

/** The first on the list is the user's own agent, or else the gentlest. */
export const firstOpponent = (fitting) => fitting[0].replace(/^skill$/, `${DIAL}@${GENTLE_SKILL}`);

/** It offers the opponents that are `fitting`, and whoever has been chosen already. */
export function seatMenu(game, fitting, label, player, choose) {
  const dialled = player.match(/^skill@(\d+)$/);
  const kind = dialled ? DIAL : player;
  const agents = [...new Set([...fitting, ...(kind in PEOPLE ? [] : [kind])])];
  const choices = [...Object.entries(PEOPLE), ...agents.map((name) => [name, name === DIAL ? "skill dial" : name])];
  const skill = element("output", {}, dialled?.[1]);
  const dial = element("input", { type: "range", min: 0, max: 100, step: 5, value: dialled?.[1] ?? 0, ariaLabel: "Skill" });
  dial.oninput = () => (skill.value = dial.value);
  dial.onchange = () => choose(`${DIAL}@${dial.value}`, false);
  return element(
    "div",
    { className: "seat" },
    menu(label, choices, kind, (choice) => choose(choice === DIAL ? `${DIAL}@${GENTLE_SKILL}` : choice, true)),
    dialled && element("div", { className: "dial" }, dial, skill),
    game.opponents[kind] && element("p", { className: "note" }, game.opponents[kind]),
  );
}

export const seatLabel = (seat, rolled) => (rolled ? "Player" : `${ORDINALS[seat]} seat`);

/** A place is one menu of a file option. Its choice is `{usual}`, `{given}`, `{preset}` or `{file, content}`, with the `text` if it was pasted. */
export const placesOf = (option) =>
  option.per_seat ? [0, 1].map((seat) => `${option.label}, ${ORDINALS[seat].toLowerCase()} seat`) : [option.label];

export const startingChoice = (option) => (option.given ? { given: true } : { usual: true });

async function read(file, text) {
  if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is larger than the table's limit of 700 kB.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  return { file: file.name, text, content: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
}

function paste(option, place, chosen, choose) {
  const [dialog, field] = [byId("paste"), byId("paste-text")];
  byId("paste-title").textContent = `${place}: paste or type it here`;
  [field.value, dialog.returnValue] = [chosen.text ?? "", ""];
  dialog.onclose = () => {
    if (dialog.returnValue === "yes") choose(read(new File([field.value], `Pasted ${option.label.toLowerCase()}.txt`), field.value));
  };
  dialog.showModal();
}

/** `choose` takes a choice, or the promise of one. */
export function fileMenu(option, place, chosen, choose) {
  const picker = element("input", { type: "file", hidden: true, ariaLabel: place });
  picker.onchange = () => choose(read(picker.files[0]));
  const offered = new Map([
    [option.usual, { usual: true }],
    ...(option.given ? [["As the server was started", { given: true }]] : []),
    ...option.presets.map((preset) => [preset, { preset }]),
    ...(chosen.file ? [[chosen.text === undefined ? `File: ${chosen.file}` : "What you pasted", chosen]] : []),
  ]);
  const current = [...offered.keys()].find((words) => JSON.stringify(offered.get(words)) === JSON.stringify(chosen));
  const choices = [...offered.keys()].map((words) => [words, words]);
  return element(
    "div",
    { className: "file" },
    menu(place, choices, current, (words) => choose(offered.get(words))),
    button("File…", () => picker.click()),
    button("Paste…", () => paste(option, place, chosen, choose)),
    picker,
  );
}

/** An option's value as the server takes it. Uploads are added to `files`. */
export function valueOf(option, choices, files) {
  if (choices.every((choice) => choice.usual)) return null;
  const values = choices.map(({ given, preset, file, content }, seat) => {
    if (given) return option.per_seat ? option.given[seat] : option.given;
    if (file) {
      const name = file in files && files[file] !== content ? `other ${file}` : file;
      files[name] = content;
      return name;
    }
    if (!preset && !option.deals) throw new Error(`Choose a ${option.label.toLowerCase()} for both seats, or for neither.`);
    return preset ?? null;
  });
  return option.per_seat ? values : values[0];
}
