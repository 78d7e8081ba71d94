"""A real Pokémon that is not loaded is told from a misspelt one, outside files too."""

import json

import pytest
from support import ROOT

import cardclash


def example_position(page):
    text = (ROOT / "docs" / "games" / f"{page}.md").read_text(encoding="utf-8")
    return json.loads(text.partition("## Positions")[2].split("```")[1].removeprefix("json"))


@pytest.mark.parametrize(
    ("name", "cause"),
    [("Lucario", "'Lucario' is a real Pokémon, but .* options? "), ("Charmandr", "nearest are")],
)
def test_in_a_position_and_in_a_sweep(name, cause):
    duel, war = example_position("dice-duel"), example_position("pokewar")
    duel["teams"][0][0]["name"] = name
    war["players"][0]["losers"] = [name]
    for game, position in (("dice_duel", duel), ("pokewar", war)):
        with pytest.raises(cardclash.CardclashError, match=cause):
            cardclash.view_of(game, position)
    with pytest.raises(cardclash.CardclashError, match=cause):
        cardclash.balance("pokewar", "random", 2, sweep=f"{name}.hp=50,60")
