"""Podmobs in words."""

from collections.abc import Iterator

from ...contract import Event, has_lost, rule, seat_name
from ..cards import MAX_ABILITIES, CardSet, MobCard
from ..effects import FOR_GOOD, Target, Trigger, Verb
from ..language import effects_of, verbs_of
from ..options import PodmobsOptions
from ..state import (
    ABILITIES,
    FIELD,
    NO_CARD,
    TEAM,
    Happening,
    MobState,
    Phase,
    Pile,
    State,
)
from .wording import describe, lasting, mob_lines, turns

SITUATIONS = {
    Phase.DRAFTING: "drafts a mob",
    Phase.PICKING_ITEMS: "picks an item",
    Phase.FIELDING: "puts a mob on the field",
    Phase.ACTING: "chooses an action",
    Phase.CHOOSING_CASTER: "chooses who casts {card}",
    Phase.CHOOSING_TARGET: "chooses the {target} of {card}",
    Phase.DEFENDING: "may roll in defence: {mob} faces {damage} damage",
    Phase.LUCKY_DAMAGE: "chooses a mob to lose 3 health",
    Phase.LUCKY_HEALTH: "chooses an own mob to gain 3 temporary health",
    Phase.LUCKY_MANA: "chooses a mob to gain 2 mana",
}
LUCKY_DRAWS = {
    1: "1 more AP is lost",
    2: "a mob will lose 3 health",
    3: "one more card, if there is one",
    4: "1 AP is gained",
    5: "an own mob will gain 3 temporary health",
    6: "a mob will gain 2 mana",
}
MATCHUPS = ("", " with the advantage", " at a disadvantage")
PILES = {
    Pile.UNKNOWN: "not yet played",
    Pile.SHUFFLED: "in the deck",
    Pile.HAND: "in hand",
    Pile.UNDER_DECK: "under the deck",
    Pile.IN_PLAY: "being played",
}


def describe_mob(mob: MobState, cards: CardSet) -> str:
    card = cards.mobs[mob.card]
    effects = [
        (mob.lucky_health, f"{mob.lucky_health} lucky health"),
        (mob.shield, f"{mob.shield} temporary health {lasting(mob.shield_turns)}"),
        (mob.attack_change, f"{mob.attack_change:+} attack for {turns(mob.attack_turns)}"),
        (mob.defence_change, f"{mob.defence_change:+} defence for {turns(mob.defence_turns)}"),
        (mob.stun_turns, f"stunned for {turns(mob.stun_turns)}"),
        (mob.poison, f"poison {mob.poison} {lasting(mob.poison_turns)}"),
        (mob.attack_gain, f"{mob.attack_gain:+} attack for good"),
        (mob.defence_gain, f"{mob.defence_gain:+} defence for good"),
    ]
    numbers = (
        f"{card.name:<13} {card.region.title():<5}  attack {card.attack}  defence {card.defence}  "
        f"health {mob.health}/{card.health}  mana {mob.mana}/{card.mana}"
    )
    return "; ".join([numbers, *(words for has, words in effects if has)]) + _own_effects(card)


def _own_effects(card: MobCard) -> str:
    return "".join(f"  ({line})" for line in mob_lines(card))


def render(state: State, options: PodmobsOptions, seat: int | None) -> str:
    cards, title = options.card_set, "Podmobs, set-up"
    if state.rounds:
        turn = f"{seat_name(state.active)} has {state.ap} AP"
        title = f"Podmobs, round {state.rounds} of {options.max_rounds}: {turn}"
    lines = [title, *_offer(state, cards)]
    for owner in range(options.players):
        side = (owner - (state.player if seat is None else seat)) % options.players
        heading = f"{seat_name(owner)} (side {side})"
        if has_lost(state, owner):
            lines.append(f"{heading} has lost")
            continue
        deck = state.shuffled[owner] + state.under_count[owner]
        lines.append(heading + (f"  hand {state.held[owner]}  deck {deck}" if state.rounds else ""))
        if state.next_ap[owner]:
            lines[-1] += f"  {state.next_ap[owner]:+} AP next turn"
        lines += _team(state, cards, owner)
        if fallen := revivable(state, cards, owner):
            lines.append(f"  fallen  {', '.join(fallen)}")
    if not state.status:
        situation = SITUATIONS[Phase(state.phase)].format(**names_under_way(state, cards))
        if state.aimed:
            situation += f", whose enemy target is {cards.mobs[state.aimed - 1].name}"
        lines.append(f"{seat_name(state.player)} {situation}")
    return "\n".join(lines)


def names_under_way(state: State, cards: CardSet) -> dict[str, object]:
    """The card that is being played, and the mob and damage of a hit that waits."""
    struck = cards.mobs[state.mobs[state.player, state.struck].card]
    names = {"card": "", "target": "target", "mob": struck.name, "damage": state.damage}
    if state.slot >= 0:
        card = cards.support(state.support[state.active, state.slot])
        names["card"] = card.name
        if {Target.ALLY, Target.ENEMY} <= {effect.target for effect in effects_of(card)}:
            names["target"] = "allied target" if state.aimed else "enemy target"
    return names


def revivable(state: State, cards: CardSet, owner: int) -> list[str]:
    """A player's fallen mobs in the order that they would come back, if any card revives."""
    if not (state.rounds and Verb.REVIVE in verbs_of(cards)):
        return []
    team = (state.mobs[owner, place] for place in range(TEAM))
    fallen = [cards.mobs[card] for card in sorted(mob.card for mob in team if not mob.health)]
    return [mob.name for mob in sorted(fallen, key=lambda mob: -mob.health)]


@rule
def places_fielded(state: State, owner: int) -> int:
    placed = state.picks - FIELD * owner if state.phase == Phase.FIELDING else 0
    return FIELD if state.rounds else min(max(placed, 0), FIELD)


def _offer(state: State, cards: CardSet) -> Iterator[str]:
    if state.phase == Phase.DRAFTING:
        for number, mob in enumerate(cards.mobs):
            if not state.drafted >> number & 1:
                yield (
                    f"  {number:>2} {mob.name:<13} {mob.region.title():<5}  attack {mob.attack}  "
                    f"defence {mob.defence}  health {mob.health}  mana {mob.mana}"
                ) + _own_effects(mob)
    elif state.phase == Phase.PICKING_ITEMS:
        for number, item in enumerate(cards.items):
            if not state.picked >> number & 1:
                yield f"  {number:>2} {describe(item)}"


def _team(state: State, cards: CardSet, owner: int) -> Iterator[str]:
    placed = places_fielded(state, owner)
    for place in range(TEAM):
        mob = state.mobs[owner, place]
        if mob.health:
            where = "drafted" if placed < FIELD else "reserve"
            where = "field" if place < placed else where
            yield f"  {where:<7} {place} {describe_mob(mob, cards)}"
    for slot, card in enumerate(state.support[owner]):
        pile = Pile(state.pile[owner, slot])
        if card != NO_CARD and pile != Pile.GONE:
            kind = "ability" if slot < ABILITIES else "item"
            yield f"  {kind:<7} {slot} {describe(cards.support(card))}, {PILES[pile]}"


def narrate(event: Event, options: PodmobsOptions) -> str:
    cards, who = options.card_set, seat_name(event.seat)
    a, b, c, d = event.a, event.b, event.c, event.d

    def mob(card: int = a) -> str:
        return cards.mobs[card].name

    match Happening(event.kind):
        case Happening.DRAFTED:
            return f"{who} drafts {mob()}."
        case Happening.DEALT:
            return f"{who} is dealt {cards.support(a).name}."
        case Happening.PICKED:
            return f"{who} picks {cards.support(a).name}."
        case Happening.FIELDED:
            return f"{who} fields {mob()}."
        case Happening.TURN_BEGINS:
            return f"Round {a}: {who} begins a turn."
        case Happening.DREW_UNSEEN:
            return f"{who} draws a card."
        case Happening.DREW:
            return f"{who} now holds {cards.support(a).name}."
        case Happening.DISCARDED:
            return f"{cards.support(a).name} gives way to a card that nobody took."
        case Happening.LUCKY_DRAW:
            return f"{who} takes the Lucky Draw and rolls {a}: {LUCKY_DRAWS[a]}."
        case Happening.ATTACKED:
            return f"{who}'s {mob()} attacks {mob(b)}{MATCHUPS[d]} and rolls {c}."
        case Happening.HIT:
            return f"It hits for {a}." if a else "It misses."
        case Happening.DEFENDED if a:
            return f"{who} rolls {a} in defence: {b or 'no'} damage."
        case Happening.DEFENDED:
            return f"{who} does not roll in defence."
        case Happening.SUMMONED:
            return f"{who} summons {mob()}."
        case Happening.SWAPPED:
            return f"{who} swaps {mob()} out for {mob(b)}."
        case Happening.PLAYED:
            return f"{who} {'plays' if a < MAX_ABILITIES else 'uses'} {describe(cards.support(a))}."
        case Happening.CAST:
            return f"{mob()} casts it for {b} mana."
        case Happening.ROLLED:
            return f"{who} needs {b} and rolls {a}: it {'works' if a >= b else 'fails'}."
        case Happening.DAMAGED:
            absorbed = f", {c} of it on temporary health," if c else ""
            outcome = f"has {d} health left" if d else "is knocked out"
            return f"{mob()} takes {b} damage{absorbed} and {outcome}."
        case Happening.HEALED if not b:
            return f"{mob()} is at full health already."
        case Happening.HEALED:
            return f"{mob()} heals {b} and has {c} health."
        case Happening.MANA_CHANGED if not b:
            return f"{mob()}'s mana stays at {c}."
        case Happening.MANA_CHANGED:
            return f"{mob()} {'loses' if b < 0 else 'gains'} {abs(b)} mana and has {c}."
        case Happening.SHIELDED:
            until = lasting(c) if c else f"until {who}'s next turn"
            return f"{mob()} has {b} temporary health {until}."
        case Happening.ATTACK_CHANGED | Happening.DEFENCE_CHANGED if c == FOR_GOOD:
            stat = "attack" if event.kind == Happening.ATTACK_CHANGED else "defence"
            return f"{mob()} {'loses' if b < 0 else 'gains'} {abs(b)} {stat} for good."
        case Happening.ATTACK_CHANGED:
            return f"{mob()} has {b:+} attack for {turns(c)}."
        case Happening.DEFENCE_CHANGED:
            return f"{mob()} has {b:+} defence for {turns(c)}."
        case Happening.STUNNED:
            return f"{mob()} is stunned for {turns(b)}."
        case Happening.GAINED_AP:
            return f"{who} {'loses' if a < 0 else 'gains'} {abs(a)} AP."
        case Happening.AP_PROMISED:
            return f"{who}'s next turn has {f'{a:+}' if a else 'the usual'} AP."
        case Happening.SET_OFF:
            return f"{mob()}'s effect acts ({'; '.join(mob_lines(cards.mobs[a], Trigger(b)))})."
        case Happening.ROLLED_AMOUNT:
            return f"{who} rolls {a} with {b}d{c}."
        case Happening.SINGLED_OUT:
            return f"Chance picks {mob()}."
        case Happening.POISONED:
            return f"{mob()} has poison {b} {lasting(c)}."
        case Happening.SICKENED:
            return f"Poison acts on {mob()}."
        case Happening.REVIVED if a == NO_CARD:
            return f"{who} has no mob to revive."
        case Happening.REVIVED:
            return f"{mob()} comes back with {b} health."
        case Happening.ENDED_TURN:
            return f"{who} ends the turn with {a} AP unused."
        case Happening.PUT_OUT:
            return f"{who} has no mobs left."
        case Happening.TIME_UP:
            return f"Time is up, and {who} has {a} health left."
