"""PokéWar in words."""

from collections.abc import Iterable

from ...contract import Event, seat_name
from ..cards import Card
from ..effects import PRINTED, BlockKind, Condition, Does, Effect, Gate, GuardKind
from ..options import PokeWarOptions
from ..piles import is_face_down, may_fight
from ..state import Coin, Happening, Harm, Phase, State
from ..stats import NONE

SITUATIONS = {
    Phase.CHOOSING: "plays a card face down",
    Phase.SETTLING: "must discard the evolution or pay its retreat cost",
    Phase.REPLACING: "plays another card face up",
}
COINS = {
    Coin.LEAD: "for the lead",
    Coin.BLOCK: "to get its attack through",
    Coin.CONFUSION: "against Confusion",
    Coin.ATTACK: "for its attack",
    Coin.DAMAGE: "for damage",
    Coin.POWER: "for its Power",
    Coin.WAKING: "to wake up",
}
HARMS = {
    Harm.ATTACK: "takes {} damage",
    Harm.RECOIL: "does {} damage to itself",
    Harm.CONFUSION: "hurts itself for {} in its Confusion",
    Harm.POISON: "takes {} damage from poison",
    Harm.RETALIATION: "is struck back for {} damage",
}
GUARDS = {
    GuardKind.DAMAGE: "all damage",
    GuardKind.EVERYTHING: "everything",
    GuardKind.UP_TO: "hits of up to {}",
    GuardKind.FROM: "hits of {} or more",
    GuardKind.MINUS: "{} damage",
    GuardKind.HALF: "half the damage",
}


PHRASES = {
    Does.NOTHING: "no effect",
    Does.COPY: "uses one of the foe's attacks",
    Does.FAIL: "fails",
    Does.COINS: "for each head of {n} coins",
    Does.COINS_UNTIL_TAILS: "for each head until tails",
    Does.OWN_COUNTERS: "{start}{n:+} for each 10 damage on it",
    Does.FOE_COUNTERS: "{start}{n:+} for each 10 damage on the foe",
    Does.HALF_HP: "halves the foe's HP",
    Does.MIRROR: "returns the last attack",
    Does.BONUS: "{n:+} damage",
    Does.STATUS: "foe is {detail}",
    Does.BLOCK: "foe {detail} attack",
    Does.HEAL: "heals {n}",
    Does.HEAL_ON_HIT: "heals {n} on a hit",
    Does.HEAL_ALL: "heals fully",
    Does.HEAL_DEALT: "heals what it deals",
    Does.HEAL_HALF_DEALT: "heals half of what it deals",
    Does.RECOIL: "takes {n} itself",
    Does.SELF_STATUS: "is {detail} itself",
    Does.GUARD: "stops {detail}",
    Does.BOND: "takes its foe along",
    Does.BOOST: "next {attack} does {n}",
    Does.RETALIATE: "strikes back for {n}",
    Does.IMMUNE: "gets no conditions",
    Does.SUPPRESS: "stops the foe's Power",
    Does.TRANSFORM: "becomes the foe",
}
GATES = {
    Gate.ALWAYS: "",
    Gate.HEADS: " on heads",
    Gate.TAILS: " on tails",
    Gate.FOE_NOT_ASLEEP: " unless the foe sleeps",
}


def phrase(effect: Effect) -> str:
    """An effect as a player would read it on a card."""
    detail = ""
    if effect.does in (Does.STATUS, Does.SELF_STATUS):
        detail = Condition(effect.detail).name.title()
    elif effect.does == Does.BLOCK:
        detail = "cannot" if effect.detail == BlockKind.SURE else "needs heads to"
    elif effect.does == Does.GUARD:
        detail = GUARDS[GuardKind(effect.detail)].format(effect.amount)
    start = "" if effect.detail == PRINTED else f"does {effect.detail}, "
    blanks = {"n": effect.amount, "detail": detail, "start": start, "attack": effect.attack.title()}
    return PHRASES[effect.does].format(**blanks) + GATES[effect.gate]


def describe_card(card: Card) -> str:
    facts = ["/".join(card.types), f"{card.hp} HP"]
    facts += [f"weak to {'/'.join(card.weaknesses)}"] if card.weaknesses else []
    facts += [f"resists {'/'.join(card.resistances)}"] if card.resistances else []
    facts += [] if card.is_basic else [f"from {card.evolves_from}", f"retreat {card.retreat}"]
    moves = [(f"{card.power.name} (Power)", card.power.effect)] if card.power else []
    moves += [(f"{each.name} {each.damage or ''}".strip(), each.effects) for each in card.attacks]
    listed = ", ".join(f"{name} [{effects}]" if effects else name for name, effects in moves)
    return f"{card.name} ({', '.join(facts)}): {listed or 'no attack'}"


def kinds_of(state: State, options: PokeWarOptions, owner: int) -> list[Card]:
    decks, cards = options.in_play
    listed = dict(decks[state.deck_list[owner]].counts)
    return [card for card in cards if card.id in listed]


def counted(state: State, options: PokeWarOptions, owner: int, field: str) -> list[str]:
    """The cards that one field of the tally counts."""
    kinds = enumerate(kinds_of(state, options, owner))
    counts = ((getattr(state.tally[owner, kind], field), card) for kind, card in kinds)
    return [f"{count} {card.name}" for count, card in counts if count]


def deck_order(state: State, owner: int) -> list[int]:
    """The kinds from the top of the deck down, or none unless both players know them."""
    return list(state.deck[owner, : state.deck_size[owner] * state.in_order[owner]])[::-1]


def winners_in_order(state: State, owner: int) -> list[int]:
    """The kinds from the oldest on, in a game that does not shuffle them."""
    return list(state.winners[owner, : state.won[owner]])


def winner_pile(state: State, options: PokeWarOptions, owner: int) -> tuple[str, list[str]]:
    """A heading, and the cards."""
    if options.shuffle_winners:
        return "Winner pile", counted(state, options, owner, "won")
    kinds = kinds_of(state, options, owner)
    return "Winner pile, oldest first", [kinds[at].name for at in winners_in_order(state, owner)]


def quiet_spell(options: PokeWarOptions) -> str:
    return "a bout" if options.max_quiet_bouts == 1 else f"{options.max_quiet_bouts} bouts"


def _side(state: State, options: PokeWarOptions, owner: int, sees_hand: bool) -> Iterable[str]:
    deck, kinds = options.in_play.decks[state.deck_list[owner]], kinds_of(state, options, owner)

    def pile(field: str) -> str:
        return ", ".join(counted(state, options, owner, field)) or "none"

    def in_full(kind: int) -> str:
        return ("" if may_fight(state, owner, kind) else "LOCKED ") + describe_card(kinds[kind])

    yield (
        f"{seat_name(owner)}  {deck.name}  deck {state.deck_size[owner]}  hand {state.held[owner]}"
        f"  winners {state.won[owner]}  losers {state.lost[owner]}"
    )
    if is_face_down(state, owner):
        yield f"  Face down: {in_full(state.active[owner]) if sees_hand else 'a card'}"
    elif state.active[owner] != NONE:
        yield f"  Face up: {in_full(state.active[owner])}"
    if sees_hand:
        for slot in range(state.held[owner]):
            yield f"  play_{slot}: {in_full(state.hand[owner, slot])}"
    yield f"  Deck and hand: {pile('unseen')}"
    if order := deck_order(state, owner):
        yield f"  Deck from the top: {', '.join(kinds[kind].name for kind in order)}"
    heading, won = winner_pile(state, options, owner)
    yield f"  {heading}: {', '.join(won) or 'none'}"
    yield f"  Loser pile: {pile('lost')}"
    if locked := [
        card.name for kind, card in enumerate(kinds) if not may_fight(state, owner, kind)
    ]:
        yield f"  Locked: {', '.join(locked)}"


def render(state: State, options: PokeWarOptions, seat: int | None) -> str:
    quiet = f"{state.quiet_bouts}/{options.max_quiet_bouts} bouts without a loss"
    lines = [f"PokéWar, bout {state.bouts}: {quiet}"]
    for owner in range(2):
        lines += _side(state, options, owner, seat in (None, owner))
    if not state.status:
        lines.append(f"{seat_name(state.player)} {SITUATIONS[Phase(state.phase)]}")
    return "\n".join(lines)


def narrate(event: Event, options: PokeWarOptions) -> str:
    who, (decks, cards) = seat_name(event.seat), options.in_play
    kind = Happening(event.kind)
    card = cards[event.a if kind >= Happening.DRAWS else 0]
    match kind:
        case Happening.DEALT:
            return f"{who} plays with {decks[event.a].name.rstrip('.')}."
        case Happening.BOUT_BEGINS:
            return f"Bout {event.a} begins."
        case Happening.RESHUFFLES if not options.shuffle_winners:
            return f"{who} turns the Winner pile over, as a new deck of {event.a}."
        case Happening.RESHUFFLES:
            return f"{who} shuffles the Winner pile into a new deck of {event.a}."
        case Happening.PLAYS_FACE_DOWN:
            return f"{who} plays a card face down."
        case Happening.OUT_OF_CARDS:
            return f"{who} has no Pokémon left."
        case Happening.STALEMATE:
            return (
                f"No card was lost in {quiet_spell(options)}, so the game ends at "
                f"{event.a} cards to {event.b}."
            )
        case Happening.DRAWS:
            return f"{who} draws {card.name}."
        case Happening.SHOWS:
            return f"{who} turns up {card.name}."
        case Happening.DISCARDS:
            return f"{who} discards {card.name} to the Loser pile."
        case Happening.RETREATS:
            return f"{who} pays a retreat cost of {event.b} to shuffle {card.name} into the deck."
        case Happening.PAYS:
            return f"{who} pays with {card.name}, which goes to the Loser pile."
    return f"{who}'s {card.name} {_deed(event, card, cards)}."


def _deed(event: Event, card: Card, cards: tuple[Card, ...]) -> str:
    match Happening(event.kind):
        case Happening.LOCKED:
            return f"may not fight before a {card.evolves_from} has been played"
        case Happening.WEAK:
            return f"is weak to {cards[event.b].name}"
        case Happening.RESISTED:
            return f"is resisted by {cards[event.b].name}"
        case Happening.COIN:
            return f"flips {'heads' if event.c else 'tails'} {COINS[Coin(event.b)]}"
        case Happening.LEADS:
            return "leads"
        case Happening.TRANSFORMS:
            return "is itself again" if event.b == event.a else f"turns into {cards[event.b].name}"
        case Happening.LOSES_ACTION:
            cause = Condition(event.b).name.title() if event.b else "blocked"
            return f"is {cause} and loses its action"
        case Happening.USES_POWER if card.power:
            if not event.b:
                return f"spends its action on {card.power.name}, which is off"
            return f"uses {card.power.name}{'' if card.power.effect else ', to no effect'}"
        case Happening.HAS_NO_ATTACK:
            return "has no attack"
        case Happening.ATTACKS:
            return f"{'copies' if event.d else 'uses'} {cards[event.b].attacks[event.c].name}"
        case Happening.FAILS:
            return "fails, and the attack does nothing"
        case Happening.SHIELDED:
            stopped = [f"{event.b} damage"] * bool(event.b) + ["the attack's effects"] * event.c
            return f"wards off {' and '.join(stopped)}"
        case Happening.HARMED:
            return f"{HARMS[Harm(event.b)].format(event.c)} ({event.d} in all)"
        case Happening.HEALS:
            return f"heals {event.b} damage"
        case Happening.AFFLICTED:
            poison = f", for {event.c} at each checkup" if event.b == Condition.POISONED else ""
            return f"is now {Condition(event.b).name.title()}{poison}"
        case Happening.IMMUNE:
            return "is immune to Special Conditions"
        case Happening.BLOCKED:
            return f"{'cannot' if event.b == BlockKind.SURE else 'needs heads to'} attack next turn"
        case Happening.GUARDS:
            return f"guards against {GUARDS[GuardKind(event.b)].format(event.c)} for the next turn"
        case Happening.BONDS:
            return "will take its foe along if the next attack knocks it out"
        case Happening.BOOSTS:
            return f"readies an attack of {event.b} damage"
        case Happening.DRAGGED_DOWN:
            return "is taken along by its foe"
        case Happening.RECOVERS:
            return "wakes up" if event.b == Condition.ASLEEP else "is no longer Paralyzed"
        case Happening.KNOCKED_OUT:
            return "is knocked out and goes to the Loser pile"
    return "goes to the Winner pile"
