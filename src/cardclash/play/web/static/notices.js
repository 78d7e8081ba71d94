// What people need to know around a game: the roll for seats, invitations, and whose turn at the screen it is.

import { button, byId, element, named, sideName } from "./dom.js";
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

function invitation(side, address) {
  const value = new URL(`#${address}`, location).href;
  const link = element("input", { value, readOnly: true, ariaLabel: `Invitation for ${side.name}`, onfocus: () => link.select() });
  const copy = button("Copy", () => navigator.clipboard.writeText(value).then(() => (copy.textContent = "Copied")));
  const reach = " It works only on this machine, unless you start the table with: cardclash serve --host 0.0.0.0";
  return element(
    "section",
    { className: "invitation" },
    element("p", {}, "Send this link to whoever plays ", sideName(side), ".", THIS_MACHINE.test(location.hostname) && reach),
    link,
    navigator.clipboard && copy,
  );
}

export function showNotices(position, { id, invitations }, labels) {
  const rolled = position.seat_rolls.length > 0 && !position.move_number;
  const awaited = position.ending ? [] : position.awaited.filter((seat) => invitations?.[seat]);
  const notices = byId("notices");
  const topic = JSON.stringify([rolled, awaited]);
  if (notices.firstChild && notices.dataset.topic === topic) return; // A link may be half copied.
  notices.dataset.topic = topic;
  const links = awaited.map((seat) => invitation(position.table.sides[seat], `join/${id}/${invitations[seat]}`));
  notices.replaceChildren(...(rolled ? [seatRolls(position, labels)] : []), ...links);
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
