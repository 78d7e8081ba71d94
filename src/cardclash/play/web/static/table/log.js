// The log, and the news that repeats what matters in the latest of it.

import { byId, element, named } from "../dom.js";

/** For whoever makes no moves. */
const LATEST_NEWS = 2;
const MOST_NEWS = 40;
let since = null;

const lines = () => [...byId("log").children];
export const logLength = () => byId("log").children.length;

function drawNews() {
  const all = lines();
  const fresh = since === null ? all.filter((line) => line.classList.contains("news")).slice(-LATEST_NEWS) : all.slice(since);
  for (const line of byId("log").querySelectorAll(".fresh")) line.classList.remove("fresh");
  for (const line of fresh) line.classList.add("fresh");
  const news = fresh.filter((line) => line.classList.contains("news")).slice(-MOST_NEWS);
  byId("news").replaceChildren(...news.map((line) => element("span", {}, [...line.cloneNode(true).childNodes], " ")));
  requestAnimationFrame(() => ["log", "news"].forEach((id) => (byId(id).scrollTop = byId(id).scrollHeight)));
}

/** Whatever happens from this line on stays in the news. Null keeps only the latest. */
export function newsFrom(line) {
  since = line;
}

export function cutLog(length) {
  for (const line of lines().slice(length)) line.remove();
  drawNews();
}

export function tell(beats, sides) {
  for (const beat of beats) {
    const firstNews = beat.lines.length - beat.news;
    byId("log").append(...beat.lines.map((line, place) => element("p", { className: place < firstNews ? "" : "news" }, named(line, sides))));
  }
  drawNews();
}
