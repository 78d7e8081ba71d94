// What people need to know around a game: the roll for seats, invitations, and whose turn at the screen it is.

import { button, byId, element, named, sideName } from "../dom.js";
import { die } from "./pieces.js";

const CURTAIN_MILLISECONDS = 700;
const THIS_MACHINE = /^(localhost|127\.|\[::1\])/;

function seatRolls({ seat_rolls: rolls, table }, labels) {
  const throwers = rolls.map((dice, seat) =>
    element(
      "div",
      { className: "thrower" },
      element("div", { className: "dice" }, dice.map((shows) => die({ shows, rolling: true }))),
      element("p", {}, sideName(table.sides[seat]), ` ${labels[seat]}`),
    ),
  );
  const verdict = named([0, " rolled highest, and is Player One."], table.sides);
  return element("section", { id: "seat-rolls" }, element("div", { className: "throwers" }, throwers), element("p", {}, verdict));
}

function linkTo(address, label, { shared_origin: origin }) {
  const value = new URL(`#${address}`, origin ?? location).href;
  const link = element("input", { value, readOnly: true, ariaLabel: label, onfocus: () => link.select() });
  // A page that is served over plain HTTP to another machine has no `navigator.clipboard`.
  const copy = button("Copy", () => {
    link.select();
    if (document.execCommand("copy")) copy.textContent = "Copied";
  });
  return [link, copy];
}

function reach({ shared_origin: origin }) {
  const words = "Links work only on this machine. For others, start the table with: cardclash serve --host 0.0.0.0";
  return !origin && THIS_MACHINE.test(location.hostname) ? [element("p", { className: "note" }, words)] : [];
}

export function showSeatLink(side, address, catalogue) {
  const words = element("p", {}, "Open this link on another device to go on as ", sideName(side), ". Whoever has it sees your cards.");
  byId("link-text").replaceChildren(element("div", { className: "link" }, words, linkTo(address, `Link to the seat of ${side.name}`, catalogue)), ...reach(catalogue));
  byId("link").showModal();
}

export function showNotices(position, { id, invitations }, labels, catalogue) {
  const { ending, table, gave_up: gaveUp } = position;
  const rolled = position.seat_rolls.length > 0 && !position.move_number && !ending;
  const awaited = ending ? [] : position.awaited.filter((seat) => invitations?.[seat]);
  const gone = ending ? [] : gaveUp; // The last words of a game name them too.
  const notices = byId("notices");
  const topic = JSON.stringify([rolled, awaited, gone]);
  if (notices.firstChild && notices.dataset.topic === topic) return; // A link may be half copied.
  notices.dataset.topic = topic;
  const links = awaited.map((seat) => {
    const words = element("p", {}, "Send this link to whoever plays ", sideName(table.sides[seat]), ".");
    const link = linkTo(`join/${id}/${invitations[seat]}`, `Invitation for ${table.sides[seat].name}`, catalogue);
    return element("section", { className: "link invitation" }, words, link);
  });
  const departures = gone.map(({ seat, how }) => element("p", {}, sideName(table.sides[seat]), ` has ${how}.`));
  notices.replaceChildren(...(rolled ? [seatRolls(position, labels)] : []), ...links, ...(links.length ? reach(catalogue) : []), ...departures);
}

export function drawCurtain(side, lift) {
  const ready = button(`I am ${side.name}: show my cards`, lift, "primary");
  const heading = element("h2", { tabIndex: -1 }, "Pass the screen to ", sideName(side));
  byId("felt").replaceChildren(element("div", { id: "curtain" }, heading, ready));
  byId("bar").className = "curtain";
  // Whoever has just moved may still be clicking or pressing keys.
  heading.focus();
  ready.disabled = true;
  setTimeout(() => (ready.disabled = false), CURTAIN_MILLISECONDS);
}
