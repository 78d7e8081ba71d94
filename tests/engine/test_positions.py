"""Written positions."""

import copy
import json

import numpy as np
import pytest
from support import ROOT

import cardclash
from cardclash.envs.engine.games import Games
from cardclash.envs.engine.view import View
from cardclash.envs.registry import set_up
from cardclash.testing.leak_checks import check_round_trips
from cardclash.testing.support import random_positions

TEAMS = [["Onix 9", "Abra 30", "Onix 9"], ["Squirtle 12", "Eevee 5", "Gastly 40", "Mew 1"]]
DECKS = [["2 Pikachu base1-58", "2 base2-60", "2 Raichu base1-14"], ["3 Abra", "2 Kadabra"]]
SETTINGS = [
    *((game, {}) for game in cardclash.games()),
    ("combat", {"lead": "alternate", "hand_size": 3, "max_steps": 15}),
    ("combat", {"max_rounds": 2, "runs": 25, "pursuit_hits": True, "must_attack": False}),
    ("warriors", {"hand_size": 2, "spell_multiplies": "all", "shift_to_used": False}),
    ("dice_duel", {"teams": TEAMS, "duels": 3, "give_up": True, "hp": 7, "level_and_type": "add"}),
    ("pokewar", {"decks": DECKS, "hand_size": 2}),
    ("pokewar", {"decks": DECKS, "hand_size": 2, "shuffle_winners": False}),
    ("podmobs", {"snake_draft": False, "chart_column": "both", "lucky_card_from": "leftovers"}),
    ("podmobs_open", {"cards": "carnival", "abilities_once": True}),
    ("podmobs", {"players": 3, "one_attack_per_mob": True}),
    ("podmobs", {"players": 4, "cards": ROOT / "examples" / "tidepool.csv"}),
]
each_setting = pytest.mark.parametrize(
    ("game", "options"), SETTINGS, ids=[f"{game} {' '.join(options)}" for game, options in SETTINGS]
)


def some_views(setup, count):
    """Of any seat, from all over some games, their ends included."""
    true = np.concatenate([games.states.copy() for games in random_positions(setup, 16)])
    true, luck = (
        true[np.unique(true[["seed", "steps"]], return_index=True)[1]],
        np.random.default_rng(1),
    )
    ends, first = np.flatnonzero(true["status"])[:4], np.flatnonzero(true["steps"] < 30)
    rows = np.r_[ends, luck.choice(first, count // 3), luck.choice(len(true), count - count // 3)]
    return View.of(Games.holding(setup, true), rows, luck.integers(setup.players, size=len(rows)))


@pytest.mark.slow
@each_setting
def test_positions_come_back_and_hide_what_the_seat_cannot_know(game, options):
    check_round_trips(some_views(set_up(game, **options), 60))


def places_in(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value)
    for key, each in items:
        yield (*path, key)
        if isinstance(each, dict | list):
            yield from places_in(each, (*path, key))


def holder(position, path):
    for key in path[:-1]:
        position = position[key]
    return position


@pytest.mark.slow
@each_setting
def test_a_damaged_position_is_refused_or_can_be_played(game, options):
    setup, luck = set_up(game, **options), np.random.default_rng(0)
    agent, refused = cardclash.load_agent("heuristic", setup), 0
    for position in some_views(setup, 30).position() * 8:
        position = copy.deepcopy(position)
        paths = list(places_in(position))
        path, other = (paths[at] for at in luck.integers(len(paths), size=2))
        changes = [
            None,
            0,
            1,
            2,
            7,
            -1,
            10**30,
            True,
            "x",
            [],
            {},
            holder(position, other)[other[-1]],
        ]
        if (change := luck.integers(len(changes) + 2)) < len(changes):
            holder(position, path)[path[-1]] = copy.deepcopy(changes[change])
        else:
            del holder(position, path)[path[-1]]
        try:
            view = cardclash.view_of(setup, position)
        except cardclash.CardclashError as error:
            assert "position" in str(error) and "counts disagree" not in str(error), position
            refused += 1
        else:
            assert not view.action_mask.any() or view.action_mask[agent.act(view)]
    assert refused > 100


@pytest.mark.parametrize("game", cardclash.games())
def test_a_missing_field_is_named(game):
    position = some_views(set_up(game), 3).position()[-1]
    for name in position:
        with pytest.raises(cardclash.CardclashError, match=rf"position\.{name} is missing"):
            cardclash.view_of(game, {key: each for key, each in position.items() if key != name})


def example_of(page):
    text = (ROOT / "docs" / "games" / f"{page}.md").read_text(encoding="utf-8")
    return text.partition("## Positions")[2].partition("```json\n")[2].partition("```")[0]


@pytest.mark.parametrize(
    "page",
    ["combat", "warriors", "dice-duel", "pokewar", "podmobs"],
    ids=lambda page: page.replace("-", "_"),
)
def test_the_example_on_a_games_page_gets_a_legal_move(page):
    game, example = page.replace("-", "_"), example_of(page)
    view = cardclash.view_of(game, json.loads(example))
    assert view.action_mask[cardclash.load_agent("champion", game).act(view)]
    assert len(example.splitlines()) < 40 and view.action_mask.sum() > 1


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        (
            ("players", 0, "field", 0, "name"),
            "Cinderpop",
            r"field\[0\]\.name: .*nearest are Cinderpup",
        ),
        (("players", 0, "field", 0, "health"), 16, r"field\[0\]\.health: Cinderpup has at most 15"),
        (
            ("players", 1, "field", 0, "name"),
            "Cinderpup",
            r"players\[1\]\.field\[0\]\.name: .*twice",
        ),
        (("players", 1, "cards_in_hand"), None, r"players\[1\]\.cards_in_hand"),
        (("turn", "ap"), "3", r"turn\.ap: .*integer"),
        (("format_version",), 2, "upgrade"),
    ],
)
def test_an_impossible_field_of_podmobs_is_named(path, value, cause):
    position = json.loads(example_of("podmobs"))
    holder(position, path)[path[-1]] = value
    with pytest.raises(cardclash.CardclashError, match=cause):
        cardclash.view_of("podmobs", position)
