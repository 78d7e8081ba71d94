"""From a state of Podmobs to its position. `reading` goes the other way."""

from typing import Any, Self

from ..cards import MAX_ABILITIES, MAX_ITEMS, CardSet
from ..display.text import places_fielded
from ..effects import FOR_GOOD
from ..options import PodmobsOptions
from ..state import (
    ABILITIES,
    FIELD,
    NO_CARD,
    NOBODY,
    SUPPORT,
    TEAM,
    DrawingState,
    Phase,
    Pile,
    State,
)
from ..table import (
    Table,
    cards_of,
)
from .format import Hit, Mob, Player, Support, Timed, TurnSoFar, Written
from .reading import LUCKY_PHASES, PILES, Reading


class PodmobsPosition(Written):
    """Before the battle, the phase and whose pick it is follow from the cards taken."""

    @classmethod
    def of(cls, state: State, table: Table, options: PodmobsOptions, **common: Any) -> Self:
        cards, is_plain = options.card_set, cards_of(state, table).is_plain
        players = [
            _player(state, cards, owner, owner == common["seat"], is_plain)
            for owner in range(options.players)
        ]
        gone = (card for card in range(MAX_ABILITIES + MAX_ITEMS) if state.discarded >> card & 1)
        return cls(
            turn=_turn(state, cards) if state.rounds else None,
            players=players,
            discarded=[cards.support(card).name for card in gone] if state.discarded else [],
            card_seed=state.drawn.seed if isinstance(state, DrawingState) else None,
            **common,
        )

    def fill(self, state: State, table: Table, options: PodmobsOptions) -> None:
        Reading(self, state, table, options).fill()


def _turn(state: State, cards: CardSet) -> TurnSoFar:
    hit = None
    if state.phase == Phase.DEFENDING:
        hit = Hit(attacker=state.actor, seat=state.player, target=state.struck, damage=state.damage)
    rolls: dict[int, Any] = {phase: roll for roll, phase in LUCKY_PHASES.items()}
    return TurnSoFar(
        round=state.rounds,
        seat=state.active,
        ap=state.ap,
        may_draw_lucky=bool(state.may_draw_lucky),
        caster=None if hit or state.actor == NOBODY else state.actor,
        enemy=cards.mobs[state.aimed - 1].name if state.aimed else None,
        ap_gained=state.ap_gained,
        hit=hit,
        lucky_roll=rolls.get(state.phase),
    )


def _player(state: State, cards: CardSet, owner: int, is_own: bool, is_plain: bool) -> Player:
    team = [] if is_plain or not state.rounds else [state.mobs[owner, at] for at in range(TEAM)]
    fallen = sorted(mob.card for mob in team if not mob.health)
    mobs = [_mob(state.mobs[owner, at], cards) for at in range(TEAM)]
    fielded = places_fielded(state, owner)
    support = [_support(state, cards, owner, slot) for slot in range(SUPPORT)]
    return Player(
        field=mobs[:fielded],
        reserve=[each for each in mobs[fielded:] if each or state.rounds],
        abilities=[] if state.phase == Phase.DRAFTING else support[:ABILITIES],
        items=list(filter(None, support[ABILITIES:])),
        cards_in_hand=state.held[owner] if fielded == FIELD and not is_own else None,
        fallen=[cards.mobs[card].name for card in fallen],
        next_ap=state.next_ap[owner],
    )


def _mob(mob: Any, cards: CardSet) -> Mob | None:
    def effect(amount: int, turns: int) -> Timed | None:
        return Timed(amount=amount, turns=None if turns == FOR_GOOD else turns) if turns else None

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
        poison=effect(mob.poison, mob.poison_turns),
        attack_gain=mob.attack_gain,
        defence_gain=mob.defence_gain,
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
