"""What can happen to one Pokémon in a fight."""

from ..contract import Log, emit, rule
from .effects import Block, Condition, Guard
from .state import Arena, Blow, Fighter, Happening
from .stats import NONE


@rule
def tell(arena: Arena, log: Log, kind: int, seat: int, b: int, c: int) -> None:
    emit(log, kind, seat, arena.fighters[seat].card, b, c)


@rule
def toss(arena: Arena, log: Log, seat: int, purpose: int) -> bool:
    """True for heads."""
    heads = arena.coins & 1
    arena.coins >>= 1
    arena.flips += 1
    tell(arena, log, Happening.COIN, seat, purpose, heads)
    return heads == 1


@rule
def enter(fighter: Fighter, card: int) -> None:
    fighter.card = fighter.form = card
    fighter.damage = fighter.poison = 0
    fighter.condition, fighter.guard, fighter.block = Condition.NONE, Guard.NONE, Block.NONE
    fighter.boosted_attack = NONE
    fighter.bonded = fighter.out = False
    clear(fighter.received)


@rule
def clear(blow: Blow) -> None:
    blow.damage = blow.poison = 0
    blow.condition, blow.block = Condition.NONE, Block.NONE


@rule
def harm(arena: Arena, log: Log, seat: int, cause: int, amount: int) -> None:
    fighter = arena.fighters[seat]
    fighter.damage += amount
    emit(log, Happening.HARMED, seat, fighter.card, cause, amount, fighter.damage)


@rule
def heal(arena: Arena, log: Log, seat: int, most: int) -> None:
    amount = min(most, arena.fighters[seat].damage)
    if amount > 0:
        arena.fighters[seat].damage -= amount
        tell(arena, log, Happening.HEALS, seat, amount, 0)


@rule
def afflict(arena: Arena, log: Log, seat: int, condition: int, poison: int) -> None:
    """New poison replaces old, and the other three conditions replace one another."""
    if condition == Condition.POISONED:
        arena.fighters[seat].poison = poison
    else:
        arena.fighters[seat].condition = condition
    tell(arena, log, Happening.AFFLICTED, seat, condition, poison)
