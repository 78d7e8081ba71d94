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

export function showTrouble(error) {
  byId("trouble").hidden = !error;
  byId("trouble").textContent = error?.message ?? "";
}
