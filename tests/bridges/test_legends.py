"""Each game's legend names what its positions and its narration do."""

from collections import Counter

import pytest
from support import ROOT

import cardclash
from cardclash.agents.export.wasm.about import describe_module
from cardclash.envs.contract import Log

SETTINGS = [
    ("combat", {}),
    ("warriors_tactical", {}),
    ("dice_duel_tactical", {}),
    ("pokewar_tactical", {}),
    ("podmobs", {"players": 3, "cards": ROOT / "examples" / "tidepool.csv"}),
    ("podmobs_open", {"card_seeds": "0..99"}),
]


def combat(position, seat, options):
    played = [name.replace("_", " ").title() for name in position["moves"]]
    played += ["Run", "Strike"] * played.count("Pursue")
    kept = [name for name in played if name not in ("Pursue", "Pass", "Take Hit")]
    return {"hand": position["hand"], "played": kept}


def warriors(position, seat, options):
    by_suit = {zone: position[zone].values() for zone in ("hand", "set_aside")}
    zones = {zone: [name for suit in suits for name in suit] for zone, suits in by_suit.items()}
    return zones | {"line_up": position["line_up"]}


def dice_duel(position, seat, options):
    zones = {"fresh": [], "called": [], "has_fought": []}
    for each in (member for team in position["teams"] for member in team):
        zone = "called" if "hp" in each else "has_fought" if "has_fought" in each else "fresh"
        zones[zone].append(each["name"])
    return zones


def pokewar(position, seat, options):
    names, players = {card.id: card.name for card in options.in_play.cards}, position["players"]
    zones = {
        pile: [card for each in players for card in each[pile]] for pile in ("winners", "losers")
    }
    zones |= {"hand": position["hand"], "table": filter(None, (each["table"] for each in players))}
    return {zone: [names.get(card, card) for card in cards] for zone, cards in zones.items()}


def podmobs(position, seat, options):
    zones = {}
    for player in position["players"]:
        for zone in ("field", "reserve", "abilities", "items"):
            for card in filter(None, player[zone]):
                zones.setdefault(card.get("where", zone), []).append(card["name"])
    return zones


@pytest.mark.slow
@pytest.mark.parametrize(("game", "options"), SETTINGS, ids=[game for game, _ in SETTINGS])
def test_cards_and_events_have_the_games_own_names(game, options):
    env = cardclash.make(game, **options)
    env.reset(seed=3)
    setup, agent = env.setup, cardclash.load_agent("random", env.setup, seed=0)
    legend = setup.game.legend(setup.options)
    about = describe_module(setup, legend, "random")
    in_position = globals()[game.removesuffix("_tactical").removesuffix("_open")]

    def name_of(card):
        return legend.cards[legend.rename(state, setup.table, card)]

    for step, player in enumerate(env.agent_iter(150)):
        if env.terminations[player]:
            break
        view, log = env.view(step % setup.players), Log.blank()
        state, log.recording = setup.state_type(view.states[0]), True
        legend.locate(state, setup.table, view.seat, log)
        cards = (log.events[at] for at in range(log.count))
        found = Counter((about["zones"][card.kind], name_of(card.a)) for card in cards)
        for offered in [name for zone, name in found if zone == "offer"]:
            assert offered in view.in_words().position and found.pop(("offer", offered))
        zones = in_position(view.position(), view.seat, setup.options)
        assert found == Counter((zone, name) for zone, names in zones.items() for name in names)
        env.step(agent.act(env.view()))

    kinds, named = type(next(iter(legend.events))), 0
    assert set(legend.events) == set(kinds)
    for event in env.events("all"):
        numbers, told = (event.a, event.b, event.c, event.d), setup.game.narrate
        for at, detail in enumerate(about["events"][event.kind]["details"]):
            if isinstance(names := detail["type"], list) and detail["name"] != "source":
                card = (names[numbers[at - 1]] if isinstance(names[0], list) else names)[
                    numbers[at]
                ]
                if isinstance(card, int):
                    assert name_of(card) in told(event, setup.options.in_game(state))
                    named += 1
    assert named or game == "combat"
