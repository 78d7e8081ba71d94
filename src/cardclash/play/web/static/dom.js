// Text only ever reaches the page as text nodes, so no card's name can become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const { data = {}, variables = {}, ...rest } = properties;
  const node = Object.assign(document.createElement(tag), rest);
  Object.assign(node.dataset, data);
  for (const [name, value] of Object.entries(variables)) node.style.setProperty(`--${name}`, value);
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const part = (className, ...children) => element("span", { className }, ...children);

export const button = (label, onclick, className = "") =>
  element("button", { type: "button", onclick, className }, label);

export const classes = (base, flags) =>
  [base, ...Object.keys(flags).filter((flag) => flags[flag])].join(" ");

export const percent = (chance) =>
  chance > 0 && chance < 0.005 ? "<1%" : `${Math.round(100 * chance)}%`;

export const readable = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

/** A file's name at the start keeps its case. */
export const asSentence = (text) => text.replace(/^\p{Ll}(?=\p{L}* )/u, (first) => first.toUpperCase()) + (/[.?!]$/.test(text) ? "" : ".");

export const sideName = (side) => element("b", { data: { side: side.name } }, side.name);

/** In the server's sentences, a number stands for a seat. */
export const named = (sentence, sides) => sentence.map((piece) => (typeof piece === "number" ? sideName(sides[piece]) : piece));

export const openDialog = () => document.querySelector("dialog[open]");

export function showTrouble(error, retry = null) {
  byId("trouble").hidden = !error;
  if (!error) return;
  const way = retry && error.passing ? button("Try again", retry) : button("Dismiss", () => showTrouble(null));
  byId("trouble").replaceChildren(element("p", {}, asSentence(error.message)), way);
}

/** Do something that may fail, and offer to do it again if it does. */
export async function attempt(job) {
  showTrouble(null);
  try {
    await job();
  } catch (error) {
    showTrouble(error, () => attempt(job));
  }
}

export function showRules(rules, game) {
  const paragraphs = rules.length ? rules : [game.summary];
  byId("rules-text").replaceChildren(...paragraphs.map((text) => element("p", {}, text)));
  byId("rules").showModal();
  byId("rules").scrollTop = 0;
}

export function download(text, name) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
