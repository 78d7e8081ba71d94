// The log, and the line of news that repeats the latest of it.

import { byId, element, named } from "./dom.js";

const NEWS_LINES = 2;
let news = [];

export const logLength = () => byId("log").children.length;

export function cutLog(length) {
  if (logLength() > length) news = [];
  while (logLength() > length) byId("log").lastChild.remove();
  if (!news.length) byId("news").replaceChildren();
}

/** Add a beat's lines. The marks of what is `fresh` begin anew if asked. */
export function tell({ lines, news: count }, sides, anew) {
  const list = byId("log");
  if (anew && lines.length) for (const line of list.querySelectorAll(".fresh")) line.className = "";
  for (const line of lines) list.append(element("p", { className: "fresh" }, named(line, sides)));
  requestAnimationFrame(() => (list.scrollTop = list.scrollHeight));
  if (!count) return;
  news = [...news, ...lines.slice(-count)].slice(-NEWS_LINES);
  byId("news").replaceChildren(...news.map((line) => element("span", {}, named(line, sides), " ")));
}
