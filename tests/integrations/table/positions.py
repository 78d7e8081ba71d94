"""Showing the page many positions quickly, without playing up to each."""

import json
import random

from cardclash.envs.registry import set_up
from cardclash.play.record import RecordedGame

SHOW = """async (table) => {
  const room = await import("/static/table/room.js");
  for (const id of ["lobby", "room", "tools"]) document.getElementById(id).hidden = id === "lobby";
  const view = { table, labels: table.sides.map(() => "champion"), bottom: 0, moves: table.moves };
  document.getElementById("news").textContent = "As much news as there is room for. ".repeat(9);
  room.show({ ...view, state: "yours", headline: [], jumped: true });
}"""
#: Those of one's own cards, and of the choices, that scrolling has to bring into sight.
OUT_OF_SIGHT = """() => [
  ...document.querySelectorAll("#felt > .side .card, #felt button.card, #buttons button")]
  .filter((node) => {
    const { top, bottom, left, right, height } = node.getBoundingClientRect();
    const pane = node.closest(".scrolls > *, #felt, #bar").getBoundingClientRect();
    const [low, high] = [Math.max(pane.top, 0) - 1, Math.min(pane.bottom, innerHeight) + 1];
    return height && (top < low || bottom > high || left < 0 || right > innerWidth);
  })
  .map((node) => node.textContent)"""


def as_sent(scene):
    return json.loads(json.dumps(scene, default=vars))


def choices_of_first_seat(game, seeds=2, most=40, **options):
    for seed in range(seeds):
        played, rng, shown = RecordedGame(set_up(game, **options), seed), random.Random(seed), 0
        while not played.ending and shown < most:
            if len(played.legal(0)) > 1:
                shown += 1
                yield as_sent(played.scene(0))
            played.play(rng.choice(played.legal(played.mover)))
