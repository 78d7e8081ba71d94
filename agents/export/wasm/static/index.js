// A Cardclash game and its agent. The rules, the observations and the agent are all in
// cardclash.wasm. This file moves bytes in and out of it, and gives numbers their names.

const MODULE_FORMAT = 1;
const VIEW_FORMAT = 1;
const SAVE_FORMAT = 1;
const STATUS = { PLAYING: 0, TRUNCATED: 2 };
const OUT_OF_RANGE = 100;
// In 32-bit words. An event's first word holds its kind, its seat and its audience.
const LOG = { COUNT: 1, START: 2, EVENT: 5, ROOM: 1024 };
// By a field's type: its bytes, and its name in DataView's methods.
const TYPES = {
  bool: [1, "Uint8"],
  int8: [1, "Int8"],
  uint8: [1, "Uint8"],
  int16: [2, "Int16"],
  uint16: [2, "Uint16"],
  int32: [4, "Int32"],
  uint32: [4, "Uint32"],
  int64: [8, "BigInt64"],
  uint64: [8, "BigUint64"],
  float32: [4, "Float32"],
  float64: [8, "Float64"],
};

export class CardclashError extends Error {
  name = "CardclashError";
}

export class IllegalActionError extends CardclashError {
  name = "IllegalActionError";
}

export async function load(settings) {
  const { wasm, seed } = checkedSettings(settings, "load", ["wasm", "seed"]);
  const module = await compile(wasm ?? new URL("./cardclash.wasm", import.meta.url));
  const host = new Host((await WebAssembly.instantiate(module)).exports);
  const { game, players, options, actions } = host.about;
  return Object.freeze({
    game,
    players,
    options,
    actions,
    agent: new Agent(host, seed),
    newGame(settings) {
      return new Game(host, checkedSeed(checkedSettings(settings, "newGame", ["seed"]).seed));
    },
    restore: (save) => restore(host, save),
    observe: (given) =>
      withView(host, given, () => ({
        observation: host.observation.slice(),
        actionMask: host.mask.slice(),
      })),
  });
}

async function compile(source) {
  if (source instanceof WebAssembly.Module) return source;
  const isBytes = source instanceof ArrayBuffer || ArrayBuffer.isView(source);
  try {
    return await WebAssembly.compile(isBytes ? source : await read(String(source)));
  } catch (cause) {
    const what = isBytes ? "the module" : source;
    throw new CardclashError(`cannot load ${what}: ${cause.message}`, { cause });
  }
}

async function read(address) {
  if (globalThis.process?.versions?.node && !/^(https?|data|blob):/.test(address)) {
    const files = "node:fs/promises"; // In a variable, so that bundlers leave it alone.
    const { readFile } = await import(/* webpackIgnore: true */ /* @vite-ignore */ files);
    return readFile(address.startsWith("file:") ? new URL(address) : address);
  }
  const response = await fetch(address);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return response.arrayBuffer();
}

/** The module's exports, and its memory by name. */
class Host {
  #sound;

  constructor(exports) {
    if (!exports.about) throw new CardclashError("this module is not one that Cardclash exported");
    const { buffer } = exports.memory;
    this.exports = exports;
    this.bytes = new Uint8Array(buffer);
    this.data = new DataView(buffer);
    const start = exports.about();
    const text = new TextDecoder().decode(this.bytes.subarray(start, this.bytes.indexOf(0, start)));
    const about = (this.about = JSON.parse(text, (_, value) => Object.freeze(value)));
    checkFormat("the module", about.format_version, MODULE_FORMAT);
    const at = (Type, name, length) => new Type(buffer, exports[name].value, length);
    this.state = at(Uint8Array, "state", about.state.size);
    this.view = at(Uint8Array, "view", about.state.size);
    this.payoffs = at(Float32Array, "payoffs", about.players);
    this.observation = at(Float32Array, "observation", about.observation.size);
    this.mask = at(Int8Array, "mask", about.actions.length);
    this.probabilities = at(Float32Array, "probabilities", about.actions.length);
    this.events = at(Int32Array, "events", LOG.START + LOG.ROOM * LOG.EVENT);
    this.cards = at(Int32Array, "cards", LOG.START + LOG.ROOM * LOG.EVENT);
    this.actionIds = new Map(about.actions.map((name, id) => [name, id]));
  }

  legalActions() {
    const { mask, about } = this;
    const names = [];
    for (let id = 0; id < mask.length; id++) if (mask[id]) names.push(about.actions[id]);
    return names;
  }

  /** Undefined if there is no such action. */
  actionId(action) {
    return this.actionIds.get(Number.isInteger(action) ? this.about.actions[action] : action);
  }

  checkedSeat(seat) {
    const { players } = this.about;
    if (Number.isInteger(seat) && seat >= 0 && seat < players) return seat;
    throw new CardclashError(`a seat is a number from 0 to ${players - 1}, not ${shown(seat)}`);
  }

  /** Compiled rules check no index, so all memory is put back after a view from outside. */
  sandboxed(work) {
    const stack = this.exports.__stack_pointer;
    const top = stack.value;
    this.#sound ??= this.bytes.slice();
    try {
      return work();
    } catch (cause) {
      if (!(cause instanceof WebAssembly.RuntimeError)) throw cause;
      throw new CardclashError("this view cannot arise: the rules fail on it", { cause });
    } finally {
      this.bytes.set(this.#sound);
      stack.value = top;
    }
  }
}

/** Makes a game the module's own, and returns false for anything else. */
let enter;

class Game {
  #host;
  #seed;
  #state;
  #payoffs;
  #player;
  #status;
  #legal;
  #actions = [];
  #log = [];

  static {
    enter = (host, game) => {
      if (!(game instanceof Game)) return false;
      if (game.#host !== host) {
        throw new CardclashError("this game is from another load(): hand in its view instead");
      }
      host.state.set(game.#state);
      return true;
    };
  }

  constructor(host, seed) {
    this.#host = host;
    this.#seed = seed;
    this.#state = new Uint8Array(host.state.length);
    this.#payoffs = new Array(host.payoffs.length).fill(0);
    host.exports.deal(seed);
    this.#keep();
  }

  get seed() {
    return plainInteger(this.#seed);
  }

  get player() {
    return this.#player;
  }

  get over() {
    return this.#status !== STATUS.PLAYING;
  }

  get truncated() {
    return this.#status === STATUS.TRUNCATED;
  }

  get payoffs() {
    return [...this.#payoffs];
  }

  get legalActions() {
    return [...this.#legal];
  }

  play(action) {
    const host = this.#host;
    const id = host.actionId(action);
    host.state.set(this.#state);
    for (let seat = 0; seat < host.payoffs.length; seat++) host.payoffs[seat] = this.#payoffs[seat];
    if (id === undefined || host.exports.play(id)) {
      const why = this.over ? "the game is over" : `the legal ones are: ${this.#legal.join(", ")}`;
      throw new IllegalActionError(`illegal action ${shown(action)}; ${why}`);
    }
    this.#keep();
    this.#actions.push(id);
  }

  /** Copies the game out of the module, which holds only one at a time. */
  #keep() {
    const host = this.#host;
    const { exports, events, payoffs } = host;
    for (let at = LOG.START, end = logEnd(events); at < end; at++) this.#log.push(events[at]);
    for (let seat = 0; seat < payoffs.length; seat++) this.#payoffs[seat] = payoffs[seat];
    this.#state.set(host.state);
    this.#player = exports.player();
    this.#status = exports.status();
    exports.legal();
    this.#legal = host.legalActions();
  }

  view(seat = this.player) {
    const host = this.#host;
    const { about } = host;
    enter(host, this);
    host.exports.look(host.checkedSeat(seat));
    const state = readField(host.data, host.view.byteOffset, about.state, []);
    const cards = eventsIn(host.cards, LOG.START, logEnd(host.cards));
    return {
      format_version: VIEW_FORMAT,
      game: about.game,
      options: about.options,
      seat,
      legal_actions: host.legalActions(),
      observation: naturalObservation(host),
      state,
      phase: about.phase[state.phase] ?? null,
      cards: cards.map((card) => namedCard(host, card)),
    };
  }

  events(seat = this.player, start = 0) {
    const host = this.#host;
    const seats = seat === "all" ? 0xff : 1 << host.checkedSeat(seat);
    enter(host, this);
    return eventsIn(this.#log, 0, this.#log.length)
      .filter((event) => event.audience & seats)
      .slice(start)
      .map((event) => namedEvent(host, event));
  }

  save() {
    const { about } = this.#host;
    const { game, default_options: usual, actions } = about;
    const options = Object.entries(withCards(about, about.options));
    const chosen = options.filter(([name, value]) => !isSame(value, usual[name]));
    const content = {
      format_version: SAVE_FORMAT,
      game,
      options: Object.fromEntries(chosen),
      seed: String(this.#seed),
      actions: this.#actions.map((id) => actions[id]),
    };
    return { ...content, checksum: checksum(content) };
  }
}

class Agent {
  #host;
  #seed;

  constructor(host, seed) {
    this.#host = host;
    this.name = host.about.agent;
    this.seed(seed);
  }

  seed(seed) {
    this.#seed = checkedSeed(seed);
  }

  probabilities(given) {
    const { exports, probabilities, actionIds } = this.#host;
    return withView(this.#host, given, () => {
      exports.act(this.#seed);
      const legal = this.#host.legalActions();
      return Object.fromEntries(legal.map((name) => [name, probabilities[actionIds.get(name)]]));
    });
  }

  act(given) {
    const { exports, about } = this.#host;
    const id = withView(this.#host, given, () => exports.act(this.#seed));
    if (id < 0) {
      const why = given instanceof Game ? "the game is over" : "no move is legal in this view";
      throw new CardclashError(`the agent has no move: ${why}`);
    }
    // Steps of 1 would make seeds 1 and 2 give the same draws, one move apart.
    this.#seed = BigInt.asUintN(63, this.#seed + 0x1e3779b97f4a7c15n);
    return about.actions[id];
  }
}

/** Calls `work` while the module holds this view, or that of this game's mover. */
function withView(host, given, work) {
  if (enter(host, given)) {
    host.exports.look(given.player);
    return work();
  }
  const view = parsed(given, "view");
  checkFormat("the view", view.format_version ?? VIEW_FORMAT, VIEW_FORMAT);
  if (!isObject(view.state)) {
    throw new CardclashError("expected a game, or a view with a `seat` and a `state`");
  }
  checkGame(host, "the view", view.game ?? host.about.game, view.options ?? host.about.options);
  return host.sandboxed(() => {
    host.view.fill(0);
    writeField(host, host.view.byteOffset, host.about.state, [], view.state, "state");
    const answer = host.exports.take_view(host.checkedSeat(view.seat));
    if (answer) throw new CardclashError(`this view cannot arise: ${faultOf(host, answer)}`);
    limitMask(host, view.legal_actions ?? []);
    return work();
  });
}

function faultOf({ about }, answer) {
  const fields = Object.entries(about.observation.fields);
  const field = fields.findLast(([, { start }]) => start <= answer - OUT_OF_RANGE);
  return field ? `its observation's ${field[0]} is out of range` : "its state contradicts itself";
}

function limitMask(host, actions) {
  if (!Array.isArray(actions)) throw new CardclashError("legal_actions takes a list of actions");
  const ids = actions.map((action) => host.actionId(action));
  if (ids.includes(undefined)) {
    throw new CardclashError(`unknown action ${shown(actions[ids.indexOf(undefined)])}`);
  }
  if (ids.length) host.mask.set(host.mask.map((legal, id) => legal && ids.includes(id)));
}

/** Plays the moves again, so that no byte of a save ever reaches the module's memory. */
function restore(host, given) {
  const { format_version, game, options, seed, actions, checksum: sum } = parsed(given, "save");
  checkFormat("the save", format_version, SAVE_FORMAT);
  const isWhole = isObject(options) && typeof seed === "string" && Array.isArray(actions);
  if (!isWhole || sum !== checksum({ format_version, game, options, seed, actions })) {
    throw new CardclashError("the save is damaged: its content does not match its checksum");
  }
  checkGame(host, "the save", game, options);
  const restored = new Game(host, checkedSeed(seed));
  for (const [number, action] of actions.entries()) {
    try {
      restored.play(action);
    } catch (cause) {
      const fault = `the save is of other rules: at move ${number + 1}, ${cause.message}`;
      throw new CardclashError(fault, { cause });
    }
  }
  return restored;
}

/** FNV-1a of 32 bits. It finds accidents, and stops no cheat. */
function checksum(content) {
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(canonical(content))) {
    hash = Math.imul(hash ^ byte, 0x01000193);
  }
  return hash >>> 0;
}

// Events and cards by name.

function logEnd(log) {
  const count = log[LOG.COUNT];
  if (count > LOG.ROOM) throw new Error(`${count} events overflowed a log of ${LOG.ROOM}`);
  return LOG.START + count * LOG.EVENT;
}

function eventsIn(words, start, end) {
  const signedByte = (word) => (word << 24) >> 24;
  const events = [];
  for (let at = start; at < end; at += LOG.EVENT) {
    events.push({
      kind: signedByte(words[at]),
      seat: signedByte(words[at] >> 8),
      audience: (words[at] >> 16) & 0xff,
      numbers: words.slice(at + 1, at + LOG.EVENT),
    });
  }
  return events;
}

function namedCard({ about, exports }, { kind, seat, numbers: [number, place] }) {
  const card = exports.card_name(number);
  return {
    name: about.cards[card],
    zone: about.zones[kind],
    seat: seat < 0 ? null : seat,
    place,
    printed: about.printed[card] ?? {},
  };
}

function namedEvent({ about, exports }, { kind, seat, numbers }) {
  const legend = about.events[kind];
  const [a, b, c, d] = numbers;
  if (!legend) return { kind, seat, a, b, c, d };
  const valueOf = (type, at) => {
    if (type === "int") return numbers[at];
    if (type === "bool") return numbers[at] !== 0;
    const found = (Array.isArray(type[0]) ? type[numbers[at - 1]] : type).at(numbers[at]) ?? null;
    return typeof found === "number" ? about.cards[exports.card_name(found)] : found;
  };
  const details = legend.details.map(({ name, type }, at) => [name, valueOf(type, at)]);
  return { kind: legend.name, seat, ...Object.fromEntries(details) };
}

// Records, to and from plain JSON.

const product = (numbers) => numbers.reduce((total, each) => total * each, 1);
const sizeOf = (type) => type.size ?? TYPES[type][0];

/** An array of this shape, whose entries come from their places in a row. */
function shaped(shape, entryAt, first = 0) {
  if (!shape.length) return entryAt(first);
  const [length, ...rest] = shape;
  const entries = [];
  for (let at = 0; at < length; at++) entries.push(shaped(rest, entryAt, first * length + at));
  return entries;
}

function naturalObservation({ about, observation }) {
  const { fields, units } = about.observation;
  const natural = (at) => roundHalfEven(Math.fround(observation[at] * units[at]) * 1000) / 1000;
  const read = ([name, { start, shape }]) => [name, shaped(shape, (at) => natural(start + at))];
  return Object.fromEntries(Object.entries(fields).map(read));
}

function roundHalfEven(number) {
  const rounded = Math.round(number);
  return rounded - number === 0.5 && rounded % 2 ? rounded - 1 : rounded;
}

function readField(data, address, type, shape) {
  return shaped(shape, (place) => {
    const at = address + place * sizeOf(type);
    if (type.fields) {
      const record = {};
      for (const [name, field] of Object.entries(type.fields)) {
        record[name] = readField(data, at + field.offset, field.type, field.shape);
      }
      return record;
    }
    const number = data[`get${TYPES[type][1]}`](at, true);
    if (type === "bool") return number !== 0;
    return typeof number === "bigint" ? plainInteger(number) : number;
  });
}

function writeField(host, address, type, shape, given, path) {
  if (shape.length) {
    const [length, ...rest] = shape;
    const stride = product(rest) * sizeOf(type);
    if (!Array.isArray(given) || given.length !== length) {
      throw new CardclashError(`${path} takes a list of ${length}`);
    }
    for (let at = 0; at < length; at++) {
      writeField(host, address + at * stride, type, rest, given[at], `${path}[${at}]`);
    }
  } else if (type.fields) {
    if (!isObject(given)) throw new CardclashError(`${path} takes an object`);
    const unknown = Object.keys(given).find((name) => !Object.hasOwn(type.fields, name));
    if (unknown !== undefined) throw new CardclashError(`${path} has no field ${shown(unknown)}`);
    for (const [name, field] of Object.entries(type.fields)) {
      if (Object.hasOwn(given, name)) {
        const at = address + field.offset;
        writeField(host, at, field.type, field.shape, given[name], `${path}.${name}`);
      } else if (!host.about.later_fields.includes(name)) {
        throw new CardclashError(`${path} lacks ${name}`);
      }
    }
  } else if (!writeNumber(host.data, address, type, given)) {
    throw new CardclashError(`${path} is of type ${type}, so it cannot be ${shown(given)}`);
  }
}

/** Returns whether the number fits the type. */
function writeNumber(data, address, type, given) {
  const method = TYPES[type][1];
  const isWide = method.startsWith("Big");
  const plain = typeof given === "boolean" ? Number(given) : given;
  const number = isWide ? exactInteger(plain) : plain;
  if (isWide ? number === undefined : !Number.isFinite(number)) return false;
  data[`set${method}`](address, number, true);
  if (type === "bool") return number === 0 || number === 1;
  return type.startsWith("float") || data[`get${method}`](address, true) === number;
}

// Checking what the program gives.

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isSame = (one, other) => one === other || canonical(one) === canonical(other);

/** JSON with its keys in order. */
function canonical(value) {
  const inOrder = (each) => Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1));
  return JSON.stringify(value, (_, each) => {
    if (typeof each === "bigint") return String(each);
    return isObject(each) ? Object.fromEntries(inOrder(each)) : each;
  });
}

function shown(value) {
  const text = typeof value === "number" ? String(value) : (canonical(value) ?? "undefined");
  return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}

/** Beyond 2 ** 53 a number would be rounded, so such an integer is its digits. */
function plainInteger(integer) {
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : String(integer);
}

function exactInteger(given) {
  const isDigits = typeof given === "string" && /^-?\d{1,20}$/.test(given);
  const isExact = isDigits || typeof given === "bigint" || Number.isSafeInteger(given);
  return isExact ? BigInt(given) : undefined;
}

function checkedSeed(given) {
  const half = () => BigInt(Math.floor(Math.random() * 2 ** 32));
  const fresh = () =>
    globalThis.crypto?.getRandomValues(new BigUint64Array(1))[0] ?? (half() << 32n) | half();
  const seed = exactInteger(given ?? fresh());
  if (seed >= 0n) return BigInt.asUintN(63, seed);
  const allowed = "a whole number from 0 up, as a BigInt or its digits beyond 2 ** 53";
  throw new CardclashError(`a seed is ${allowed}, not ${shown(given)}`);
}

function checkedSettings(given = {}, caller, known) {
  if (isObject(given) && Object.keys(given).every((name) => known.includes(name))) return given;
  const advice = "a game's options are chosen when it is exported";
  throw new CardclashError(`${caller} takes { ${known.join(", ")} }, not ${shown(given)}; ${advice}`);
}

function parsed(given, what) {
  let found;
  try {
    found = typeof given === "string" ? JSON.parse(given) : given;
  } catch (cause) {
    throw new CardclashError(`the ${what} is damaged: it is not JSON`, { cause });
  }
  if (isObject(found)) return found;
  throw new CardclashError(`a ${what} is an object or its JSON, not ${shown(found)}`);
}

function checkFormat(what, found, newest) {
  if (!Number.isInteger(found) || found < 1) {
    throw new CardclashError(`${what} is damaged: its format_version is ${shown(found)}`);
  }
  if (found > newest) {
    const advice = `this package reads up to ${newest}: export it again with a newer Cardclash`;
    throw new CardclashError(`${what} has format version ${found}, and ${advice}`);
  }
}

/** An option that is left out has its default. */
function checkGame({ about }, what, game, options) {
  if (game !== about.game && game !== about.game.replace(/-v\d+$/, "")) {
    throw new CardclashError(`${what} is of ${shown(game)}, and this package plays ${about.game}`);
  }
  if (!isObject(options)) throw new CardclashError(`${what} is damaged: options takes an object`);
  const theirs = withCards(about, { ...about.default_options, ...options });
  const ours = withCards(about, about.options);
  for (const name of Object.keys({ ...theirs, ...ours })) {
    const [their, our] = [theirs[name], ours[name]];
    if (isSame(their, our)) continue;
    const isLong = [their, our].some((value) => shown(value).endsWith("…"));
    const fault = isLong ? "not this package's" : `${shown(their)}, and in this package ${shown(our)}`;
    throw new CardclashError(`in ${what} the option ${name} is ${fault}`);
  }
}

/** With the shipped cards written out, as another release may rebalance them. */
function withCards({ shipped_cards: shipped }, options) {
  return shipped ? { ...options, cards: options.cards ?? shipped } : options;
}
