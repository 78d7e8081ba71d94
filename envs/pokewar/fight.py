"""Two Pokémon meet: Weakness, Resistance, then up to four turns."""

from ..contract import Log, rule
from .attacks import Cards, attack, clear, enter, harm, heal, healing, power_triggers, tell, toss
from .effects import BlockKind, Condition, Does, GuardKind
from .state import Arena, Coin, Happening, Harm

TURNS = 4
CONFUSION_DAMAGE = 20
#: The bits of `Arena.coins`. Only an endless run of heads could use them up, and it ends there.
COIN_BITS = 62


@rule
def meet(arena: Arena, cards: Cards, log: Log, first: int, second: int, coins: int) -> None:
    """Play out a bout between two cards, and mark the fighters that are knocked out."""
    arena.coins, arena.flips = coins, 0
    enter(arena.fighters[0], first)
    enter(arena.fighters[1], second)
    if not settled_by_type(arena, cards, log):
        fight(arena, cards, log)
    arena.coins = 0


@rule
def anyone_out(arena: Arena) -> bool:
    return arena.fighters[0].out | arena.fighters[1].out


@rule
def settled_by_type(arena: Arena, cards: Cards, log: Log) -> bool:
    for seat in range(2):
        fighter, other = arena.fighters[seat], arena.fighters[1 - seat].card
        if cards[fighter.card].weaknesses & cards[other].types:
            fighter.out = True
            tell(arena, log, Happening.WEAK, seat, other, 0)
    if anyone_out(arena):
        return True
    for seat in range(2):
        fighter, other = arena.fighters[seat], arena.fighters[1 - seat].card
        own, opposing = cards[fighter.card], cards[other]
        if opposing.resistances & own.types and not own.resistances & opposing.types:
            fighter.out = True
            tell(arena, log, Happening.RESISTED, seat, other, 0)
    return anyone_out(arena)


@rule
def fight(arena: Arena, cards: Cards, log: Log) -> None:
    leader = 0 if toss(arena, log, 0, Coin.LEAD) else 1
    tell(arena, log, Happening.LEADS, leader, 0, 0)
    take_stock(arena, cards, log)
    for turn in range(TURNS):
        seat = leader ^ turn % 2
        fighter, foe = arena.fighters[seat], arena.fighters[1 - seat]
        was_paralyzed = fighter.condition == Condition.PARALYZED
        clear(foe.received)
        act(arena, cards, log, seat, turn // 2)
        take_stock(arena, cards, log)
        if foe.out and foe.bonded:
            fighter.out = True
            tell(arena, log, Happening.DRAGGED_DOWN, seat, 0, 0)
        if anyone_out(arena):
            return
        fighter.block, foe.guard, foe.bonded = BlockKind.NONE, GuardKind.NONE, False
        if fighter.poison | fighter.condition | foe.poison | foe.condition:
            checkup(arena, log, seat, was_paralyzed)
            take_stock(arena, cards, log)
            if anyone_out(arena):
                return


@rule
def take_stock(arena: Arena, cards: Cards, log: Log) -> None:
    """Switch Powers on or off, and check for knock-outs with the HP that results.

    Nothing else switches a Power, so an attack meets those that were on as it began.
    """
    for seat in range(2):
        fighter, foe = arena.fighters[seat], arena.fighters[1 - seat]
        power, opposing = cards[fighter.card].power.does, cards[foe.card].power.does
        if cards[fighter.card].has_power:
            gassed = opposing == Does.SUPPRESS and foe.condition == Condition.NONE
            suppressed = gassed and power != Does.SUPPRESS
            fighter.powered = fighter.condition == Condition.NONE and not suppressed
            transformed = fighter.powered and power == Does.TRANSFORM and opposing != power
            form = foe.card if transformed else fighter.card
            if form != fighter.form:
                fighter.form = form
                tell(arena, log, Happening.TRANSFORMS, seat, form, 0)
        fighter.out = fighter.damage >= cards[fighter.form].hp


@rule
def act(arena: Arena, cards: Cards, log: Log, seat: int, action: int) -> None:
    fighter = arena.fighters[seat]
    printed, attacks = cards[fighter.card], cards[fighter.form].attack_count
    if fighter.condition == Condition.ASLEEP or fighter.condition == Condition.PARALYZED:
        tell(arena, log, Happening.LOSES_ACTION, seat, fighter.condition, 0)
    elif printed.has_power and action == 0:
        tell(arena, log, Happening.USES_POWER, seat, fighter.powered, 0)
        heals = printed.power.does == Does.HEAL or printed.power.does == Does.HEAL_ALL
        if heals and fighter.powered and power_triggers(arena, log, seat, printed.power):
            heal(arena, log, seat, healing(printed.power, fighter.damage, fighter.damage))
    elif attacks == 0:
        tell(arena, log, Happening.HAS_NO_ATTACK, seat, 0, 0)
    elif fighter.block == BlockKind.SURE or (
        fighter.block == BlockKind.COIN and not toss(arena, log, seat, Coin.BLOCK)
    ):
        tell(arena, log, Happening.LOSES_ACTION, seat, Condition.NONE, 0)
    elif fighter.condition == Condition.CONFUSED and not toss(arena, log, seat, Coin.CONFUSION):
        harm(arena, log, seat, Harm.CONFUSION, CONFUSION_DAMAGE)
    else:
        attack(arena, cards, log, seat, min(action - printed.has_power, attacks - 1))


@rule
def checkup(arena: Arena, log: Log, mover: int, was_paralyzed: bool) -> None:
    for seat in range(2):
        if arena.fighters[seat].poison:
            harm(arena, log, seat, Harm.POISON, arena.fighters[seat].poison)
    for seat in range(2):
        fighter = arena.fighters[seat]
        wakes = fighter.condition == Condition.ASLEEP and toss(arena, log, seat, Coin.WAKING)
        if wakes or (seat == mover and was_paralyzed):
            tell(arena, log, Happening.RECOVERS, seat, fighter.condition, 0)
            fighter.condition = Condition.NONE
