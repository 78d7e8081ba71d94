// Turns a Podmobs position into the model's `observation` input.
//
// This translates the `columns` and `terms` of the JSON file that is written beside the model,
// here called the description. It imports nothing, so it runs in a browser as well as in Node.

const REGIONS = ["fire", "ice", "grass", "sand", "void"];
const PHASES = [
  "drafting", "picking_items", "fielding", "acting", "choosing_caster", "choosing_target",
  "defending", "lucky_damage", "lucky_health", "lucky_mana",
];
const PHASE_OF_LUCKY_ROLL = { 2: "lucky_damage", 5: "lucky_health", 6: "lucky_mana" };

const FIELD_PLACES = 3;
const TEAM_SIZE = 5;
const ABILITY_SLOTS = 3;
const ITEM_SLOTS = 2;
const MOST_ENDURANCE = 99;

const MOB_COLUMNS = 24;
const CARD_COLUMNS = 15;
const SUPPORT_COLUMNS = 19;

/**
 * Returns the observation as a Float32Array.
 *
 * The position is trusted, but for its version, its number of players and its cards' names.
 */
export function observe(position, description) {
  checkFit(position, description);
  const { columns, constants, options } = description;
  const sides = readSides(position, constants.cards);
  const [own, ...opponents] = sides;
  const { turn } = position;
  const hit = turn?.hit;
  const sideAt = (seat) => sides.find((side) => side.seat === seat);

  const inPlay = sides.flatMap(knownSupports).find((support) => support.where === "in_play");
  const phase = turn ? battlePhase(turn, inPlay, constants.cards) : setUpPhase(sides);
  const activeSeat = turn ? turn.seat : setUpSeat(phase, sides, options);

  // Opponents are measured against one's own mobs alone, and never against each other.
  const foesOf = (side) => (side === own ? opponents : [own]);
  const foes = (side) => foesOf(side).flatMap(living);
  const fieldedFoes = (side) => foesOf(side).flatMap(fielded);

  // In the order of the attack actions: by opponent, then by target, then by attacker.
  const forEachAttack = (measure) =>
    opponents.map((opponent) =>
      fieldPlaces(opponent).map((target) =>
        fieldPlaces(own).map((mob) => (mob && target ? measure(mob, target, constants) : 0)),
      ),
    );

  // In the order of the description's `fields`, and not yet divided by the units.
  const fields = {
    phase: PHASES.map((each) => each === phase),
    to_move: (hit ? hit.seat : activeSeat) === position.seat,
    active: sides.map((side) => side.seat === activeSeat),
    seat: oneHot(position.seat, sides.length),
    rounds: turn?.round ?? 0,
    ap: turn?.ap ?? 0,
    may_draw_lucky: turn?.may_draw_lucky ?? false,
    one_attack_per_mob: options.one_attack_per_mob,
    health: sides.map((side) => sum(living(side).map((mob) => mob.health))),
    on_field: sides.map((side) => side.mobsOnField),
    best_attack: sides.map((side) => {
      const ready = fielded(side).filter((mob) => mob.stunTurns === 0);
      return greatest(ready.map((mob) => threat(mob, fieldedFoes(side), constants)));
    }),
    endurance: sides.map((side) =>
      sum(living(side).map((mob) => endurance(mob, foes(side), constants))),
    ),
    held: sides.map((side) => side.held),
    shuffled: sides.map(neverDrawn),
    mobs: sides.map((side) =>
      side.team.map((mob) => mobRow(mob, foes(side), fieldedFoes(side), constants)),
    ),
    support: sides.map((side) => side.supports.map(supportRow)),
    matchup: forEachAttack(matchup),
    damage_dealt: forEachAttack(dealt),
    damage_taken: forEachAttack((mob, target) => dealt(target, mob, constants)),
    in_play: inPlay ? cardRow(inPlay.card) : zeros(CARD_COLUMNS),
    actor: oneHot(hit ? hit.attacker : turn?.caster, FIELD_PLACES),
    struck: sides.map((side) => oneHot(hit?.seat === side.seat ? hit.target : null, FIELD_PLACES)),
    hit: hit?.damage ?? 0,
    hit_matchup: hit
      ? matchup(sideAt(activeSeat).team[hit.attacker], sideAt(hit.seat).team[hit.target], constants)
      : 0,
    offer: offerRows(phase, sides, foes(own), constants),
  };

  // `offer` comes last and is only as long as the card set, so zeros fill the rest.
  const values = Object.values(fields).flat(Infinity);
  return Float32Array.from(columns, (column) => Number(values[column.index] ?? 0) / column.unit);
}

function checkFit(position, description) {
  if (description.game !== "podmobs-v0" || description.format_version !== 1) {
    throw new Error("The description must be of podmobs-v0, with format_version 1.");
  }
  if (position.format_version !== 1) {
    throw new Error("The position must have format_version 1.");
  }
  const { players } = description.options;
  if (position.players.length !== players) {
    throw new Error(`The model is for ${players} players, not ${position.players.length}.`);
  }
}

// Reading a position

/** The players in turn order, starting with the position's own seat. */
function readSides(position, cards) {
  const { players, turn } = position;
  return range(players.length).map((side) => {
    const seat = (position.seat + side) % players.length;
    const player = players[seat];
    // Before the battle, the reserve follows straight after the mobs that are fielded so far.
    const field = turn ? padded(player.field, FIELD_PLACES) : player.field;
    const team = padded([...field, ...player.reserve], TEAM_SIZE).map((mob) => readMob(mob, cards));
    const supports = [
      ...padded(player.abilities, ABILITY_SLOTS).map((each) => readSupport(each, cards.abilities)),
      ...padded(player.items, ITEM_SLOTS).map((each) => readSupport(each, cards.items)),
    ];
    const hasDeck = Boolean(turn) || player.field.length === FIELD_PLACES;
    const inHand =
      side === 0 ? supports.filter((each) => each?.where === "hand").length : player.cards_in_hand;
    const mobsOnField = player.field.filter(Boolean).length;
    return { seat, team, supports, hasDeck, held: hasDeck ? inHand : 0, mobsOnField };
  });
}

/** Joins a mob to its card, and fills in the fields that a position may leave out. */
function readMob(mob, cards) {
  if (!mob) return null;
  const card = findCard(mob.name, cards.mobs);
  const noEffect = { amount: 0, turns: 0 };
  const attackChange = mob.attack_change ?? noEffect;
  const defenceChange = mob.defence_change ?? noEffect;
  return {
    card,
    attack: Math.max(card.attack + attackChange.amount, 0),
    defence: Math.max(card.defence + defenceChange.amount, 0),
    health: mob.health,
    mana: mob.mana,
    luckyHealth: mob.lucky_health ?? 0,
    shield: mob.shield ?? noEffect,
    attackChange,
    defenceChange,
    stunTurns: mob.stun_turns ?? 0,
    hasAttacked: mob.has_attacked ?? false,
  };
}

function readSupport(support, cardsOfItsKind) {
  if (!support) return null;
  const { name, where, depth, came_back: cameBack } = support;
  return {
    card: findCard(name, cardsOfItsKind),
    where,
    depth: depth ?? 0,
    wasPlayed: cameBack || ["under_deck", "in_play", "used"].includes(where),
  };
}

function findCard(name, cards) {
  const card = cards.find((each) => each.name === name);
  if (!card) throw new Error(`The model's card set has no "${name}" of that kind.`);
  return card;
}

const living = (side) => side.team.filter(Boolean);
const fieldPlaces = (side) => side.team.slice(0, FIELD_PLACES);
const fielded = (side) => fieldPlaces(side).filter(Boolean);
const knownSupports = (side) => side.supports.filter(Boolean);
const items = (side) => side.supports.slice(ABILITY_SLOTS).filter(Boolean);

function neverDrawn(side) {
  if (!side.hasDeck) return 0;
  const laidDown = knownSupports(side).filter((each) => each.wasPlayed && each.where !== "hand");
  return ABILITY_SLOTS + ITEM_SLOTS - laidDown.length - side.held;
}

// Phases

function setUpPhase(sides) {
  if (sides.flatMap(living).length < TEAM_SIZE * sides.length) return "drafting";
  if (sides.flatMap(items).length < ITEM_SLOTS * sides.length) return "picking_items";
  return "fielding";
}

/** Whose choice it is before the battle, which follows from the cards taken. */
function setUpSeat(phase, sides, options) {
  const players = sides.length;
  if (phase === "drafting") {
    const picks = sides.flatMap(living).length;
    const isReversed = options.snake_draft && Math.floor(picks / players) % 2 === 1;
    return isReversed ? players - 1 - (picks % players) : picks % players;
  }
  if (phase === "picking_items") return sides.flatMap(items).length % players;
  return Math.floor(sum(sides.map((side) => side.mobsOnField)) / FIELD_PLACES);
}

function battlePhase(turn, inPlay, cards) {
  if (turn.hit) return "defending";
  if (turn.lucky_roll) return PHASE_OF_LUCKY_ROLL[turn.lucky_roll];
  if (!inPlay) return "acting";
  // Place 0 is a caster too, so a test for truth would not do.
  const hasCaster = Number.isInteger(turn.caster);
  const isAbility = cards.abilities.includes(inPlay.card);
  return isAbility && !hasCaster ? "choosing_caster" : "choosing_target";
}

// Attacks

/** 1 with the advantage, -1 at a disadvantage, and 0 otherwise. */
function matchup(attacker, defender, { leans }) {
  return leans[attacker.card.region][defender.card.region];
}

/** The expected damage of one attack, if the defender rolls whenever that helps on average. */
function dealt(attacker, defender, constants) {
  // Both tables have a row for each matchup from -1 to 1, and an entry for each face of the die.
  const row = matchup(attacker, defender, constants) + 1;
  const damageByDie = constants.attack_bonus[row].map((bonus) => {
    if (bonus === null) return 0; // A miss.
    const hit = Math.max(attacker.attack + bonus - defender.defence, 1);
    const afterRoll = constants.halves_taken[row].map((halves) => Math.ceil((hit * halves) / 2));
    return Math.min(hit, mean(afterRoll));
  });
  return mean(damageByDie);
}

function threat(mob, fieldedFoes, constants) {
  return greatest(fieldedFoes.map((foe) => dealt(mob, foe, constants)));
}

/** How many of the foes' attacks the mob would take to fall, or 0 if there are no foes. */
function endurance(mob, foes, constants) {
  const health = mob.health + mob.shield.amount + mob.luckyHealth;
  const blows = foes.map((foe) => dealt(foe, mob, constants));
  return Math.min((health * blows.length) / Math.max(sum(blows), 0.001), MOST_ENDURANCE);
}

// Rows

/** The columns that a mob on offer shares with a mob in a team. */
function shortMobRow(mob, foes, constants) {
  return [
    ...REGIONS.map((region) => mob.card.region === region),
    mob.attack, mob.defence, mob.health, mob.mana,
    mean(foes.map((foe) => dealt(mob, foe, constants))),
    endurance(mob, foes, constants),
  ];
}

function mobRow(mob, foes, fieldedFoes, constants) {
  if (!mob) return zeros(MOB_COLUMNS);
  const danger = greatest(fieldedFoes.map((foe) => dealt(foe, mob, constants)));
  return [
    ...shortMobRow(mob, foes, constants),
    mob.card.health, mob.card.mana, mob.luckyHealth,
    mob.shield.amount, mob.shield.turns,
    mob.attackChange.amount, mob.attackChange.turns,
    mob.defenceChange.amount, mob.defenceChange.turns,
    mob.stunTurns, mob.hasAttacked,
    threat(mob, fieldedFoes, constants), danger,
  ];
}

function cardRow(card) {
  return [
    card.target === "caster",
    ["ally", "allies", "everyone"].includes(card.target),
    ["enemy", "enemies", "everyone"].includes(card.target),
    ["allies", "enemies", "everyone"].includes(card.target),
    card.cost, card.roll, card.damage, card.heal, card.mana, card.shield,
    card.attack, card.defence, card.turns, card.stun, card.ap,
  ];
}

function supportRow(support) {
  const isAvailable = support !== null && support.where !== "used";
  if (!isAvailable) return zeros(SUPPORT_COLUMNS);
  const { card, where, depth, wasPlayed } = support;
  return [...cardRow(card), isAvailable, where === "hand", depth, wasPlayed];
}

/** The cards left to choose. The two phases share these columns, so the rows apply the units. */
function offerRows(phase, sides, foes, constants) {
  const { cards } = constants;
  const taken = sides.flatMap((side) => [...living(side), ...items(side)]).map(({ card }) => card);
  const offer = (candidates, units, rowOf) =>
    candidates.map((card) =>
      taken.includes(card)
        ? zeros(units.length)
        : rowOf(card).map((value, column) => Number(value) / units[column]),
    );

  if (phase === "drafting") {
    return offer(cards.mobs, constants.offered_mob_units, ({ name, health, mana }) =>
      shortMobRow(readMob({ name, health, mana }, cards), foes, constants),
    );
  }
  if (phase === "picking_items") return offer(cards.items, constants.card_units, cardRow);
  return [];
}

// Lists

const range = (length) => [...Array(length).keys()];
const zeros = (length) => Array(length).fill(0);
const padded = (list, length) => range(length).map((index) => list[index] ?? null);
const oneHot = (chosen, length) => range(length).map((index) => index === chosen);
const sum = (values) => values.reduce((total, value) => total + value, 0);
const mean = (values) => sum(values) / Math.max(values.length, 1);
const greatest = (values) => Math.max(0, ...values);
