"""From a state of Podmobs to its position. `reading` goes the other way."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from ..cards import CardSet
from ..display.text import places_fielded
from ..observation.features import CARD_COLUMNS, OFFERED_MOB_COLUMNS, units
from ..options import PodmobsOptions
from ..state import (
    ABILITIES,
    FIELD,
    NO_CARD,
    NOBODY,
    SUPPORT,
    TEAM,
    Phase,
    Pile,
    State,
)
from ..table import ADVANTAGE, ATTACK_BONUS, CHART, DISADVANTAGE, HALVES_TAKEN, MISS, NEUTRAL, Table
from .format import Effect, Hit, Mob, Player, Support, Turn, Written
from .reading import LUCKY_PHASES, PILES, Reading


class PodmobsPosition(Written):
    """Before the battle, the phase and whose pick it is follow from the cards taken."""

    formulas = Path(__file__).with_name("formulas.toml")

    @classmethod
    def of(cls, state: State, table: Table, options: PodmobsOptions, **common: Any) -> Self:
        owners, cards = range(options.players), options.card_set
        players = [_player(state, cards, owner, owner == common["seat"]) for owner in owners]
        return cls(turn=_turn(state) if state.rounds else None, players=players, **common)

    def fill(self, state: State, table: Table, options: PodmobsOptions) -> None:
        Reading(self, state, table, options).fill()

    @classmethod
    def constants(cls, table: Table, options: PodmobsOptions) -> dict[str, Any]:
        leans = DISADVANTAGE, NEUTRAL, ADVANTAGE
        return {
            "cards": asdict(options.card_set),
            "chart": {
                region.name.lower(): {
                    "advantage": good.name.lower(),
                    "disadvantage": bad.name.lower(),
                }
                for region, (good, bad) in CHART.items()
            },
            "attack_bonus": [
                [None if by == MISS else by for by in ATTACK_BONUS[at]] for at in leans
            ],
            "halves_taken": [HALVES_TAKEN[at] for at in leans],
            "offered_mob_units": units(OFFERED_MOB_COLUMNS),
            "card_units": units(CARD_COLUMNS),
        }


def _turn(state: State) -> Turn:
    hit = None
    if state.phase == Phase.DEFENDING:
        hit = Hit(attacker=state.actor, seat=state.player, target=state.struck, damage=state.damage)
    rolls: dict[int, Any] = {phase: roll for roll, phase in LUCKY_PHASES.items()}
    return Turn(
        round=state.rounds,
        seat=state.active,
        ap=state.ap,
        may_draw_lucky=bool(state.may_draw_lucky),
        caster=None if hit or state.actor == NOBODY else state.actor,
        hit=hit,
        lucky_roll=rolls.get(state.phase),
    )


def _player(state: State, cards: CardSet, owner: int, is_own: bool) -> Player:
    mobs = [_mob(state.mobs[owner, at], cards) for at in range(TEAM)]
    fielded = places_fielded(state, owner)
    support = [_support(state, cards, owner, slot) for slot in range(SUPPORT)]
    return Player(
        field=mobs[:fielded],
        reserve=[each for each in mobs[fielded:] if each or state.rounds],
        abilities=[] if state.phase == Phase.DRAFTING else support[:ABILITIES],
        items=list(filter(None, support[ABILITIES:])),
        cards_in_hand=state.held[owner] if fielded == FIELD and not is_own else None,
    )


def _mob(mob: Any, cards: CardSet) -> Mob | None:
    def effect(amount: int, turns: int) -> Effect | None:
        return Effect(amount=amount, turns=turns) if turns else None

    if not mob.health:
        return None
    return Mob(
        name=cards.mobs[mob.card].name,
        health=mob.health,
        mana=mob.mana,
        has_attacked=bool(mob.has_attacked),
        lucky_health=mob.lucky_health,
        shield=effect(mob.shield, mob.shield_turns),
        attack_change=effect(mob.attack_change, mob.attack_turns),
        defence_change=effect(mob.defence_change, mob.defence_turns),
        stun_turns=mob.stun_turns,
    )


def _support(state: State, cards: CardSet, owner: int, slot: int) -> Support | None:
    card, pile = state.support[owner, slot], state.pile[owner, slot]
    if card == NO_CARD:
        return None
    names: dict[int, Any] = {number: name for name, number in PILES.items()}
    return Support(
        name=cards.support(card).name,
        where=names[pile],
        depth=state.under[owner].tolist().index(slot) + 1 if pile == Pile.UNDER_DECK else None,
        came_back=pile == Pile.HAND and bool(state.played[owner, slot]),
    )
