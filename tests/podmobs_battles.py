"""Battles of Podmobs that are set up by hand."""

from itertools import count
from types import SimpleNamespace

from cardclash.envs.contract import roll
from cardclash.envs.podmobs.state import Phase, Pile
from cardclash.testing import Scenario

NEUTRAL, ADVANTAGE, DISADVANTAGE = ("fire", "sand"), ("fire", "grass"), ("fire", "ice")
HIT = "attack_side_1_mob_0_with_0"
SPARK = {"target": "enemy", "damage": 1}


def battle(regions=NEUTRAL, players=2, card=SPARK, mobs=None, **options):
    """The first turn. Every mob has attack 7, defence 2, 20 health and 5 mana.

    The first region is `player_0`'s. Every support card does what `card` says, and abilities
    cost 2. `player_0` holds an ability in slot 0 and an item in slot 3. `mobs` has the effects of
    each seat's mobs. With those, or with a card in words, the game is `podmobs_open`.
    """
    is_open = bool(mobs) or isinstance(card, str)
    card, effects = {"effects": card} if isinstance(card, str) else card, mobs or [""] * players
    snake = [*range(players), *reversed(range(players))] * 3
    stats = {"attack": 7, "defence": 2, "health": 20, "mana": 5}
    item = card | {"target": "ally"} if card.get("target") == "caster" else card
    cards = {
        "mobs": [
            {
                "name": f"Mob {n}",
                "region": regions[snake[n] > 0],
                "effects": effects[snake[n]],
                **stats,
            }
            for n in range(5 * players)
        ],
        "abilities": [{"name": f"Ability {n}", "cost": 2, **card} for n in range(3 * players)],
        "items": [{"name": f"Item {n}", **item} for n in range(2 * players)],
    }
    game = Scenario(
        "podmobs_open" if is_open else "podmobs", players=players, cards=cards, **options
    )
    while game.state.phase != Phase.ACTING:
        game.play(game.legal[0])
    game.state.pile[0] = [Pile.HAND, Pile.SHUFFLED, Pile.SHUFFLED, Pile.HAND, Pile.SHUFFLED]
    return game


def rolling(game, die):
    """Load the generator so that the next die shows `die`."""
    game.state.generator = next(n for n in count() if roll(SimpleNamespace(generator=n)) == die)
    return game


def team(game, seat, field="health"):
    return [getattr(game.state.mobs[seat, place], field) for place in range(5)]


def set_team(game, seat, values, field="health"):
    for place, value in enumerate(values):
        setattr(game.state.mobs[seat, place], field, value)


def family(game, prefix):
    return [action for action in game.legal if action.startswith(prefix)]
