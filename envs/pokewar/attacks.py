"""What can happen to a Pokémon in a fight, and how one attack resolves."""

from ..contract import Log, emit, rule
from ..contract.records import RecordCells
from .effects import COUNTER, PRINTED, BlockKind, Condition, Does, Gate, GuardKind
from .state import Arena, Blow, Coin, Fighter, Happening, Harm
from .stats import NONE, AttackStats, EffectStats, Stats

Cards = RecordCells[Stats]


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
    fighter.condition, fighter.guard, fighter.block = Condition.NONE, GuardKind.NONE, BlockKind.NONE
    fighter.boosted_attack = NONE
    fighter.bonded = fighter.out = False
    clear(fighter.received)


@rule
def clear(blow: Blow) -> None:
    blow.damage = blow.poison = 0
    blow.condition, blow.block = Condition.NONE, BlockKind.NONE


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


@rule
def has_power(arena: Arena, cards: Cards, seat: int, does: int) -> bool:
    fighter = arena.fighters[seat]
    return cards[fighter.form].power.does == does and fighter.powered


@rule
def half_rounded_up(points: int) -> int:
    return (points + 2 * COUNTER - 1) // (2 * COUNTER) * COUNTER


@rule
def passes_gate(effect: EffectStats, heads: bool, foe_asleep: bool) -> bool:
    if effect.gate == Gate.FOE_NOT_ASLEEP:
        return not foe_asleep
    return effect.gate == Gate.ALWAYS or (effect.gate == Gate.HEADS) == heads


@rule
def power_triggers(arena: Arena, log: Log, seat: int, power: EffectStats) -> bool:
    if power.gate == Gate.ALWAYS:
        return True
    return toss(arena, log, seat, Coin.POWER) == (power.gate == Gate.HEADS)


@rule
def attack(arena: Arena, cards: Cards, log: Log, seat: int, place: int) -> None:
    """`seat` uses the attack at `place` on its card, having got past any block and Confusion."""
    fighter, foe = arena.fighters[seat], arena.fighters[1 - seat]
    emit(log, Happening.ATTACKS, seat, fighter.card, fighter.form, place, 0)
    chosen = cards[fighter.form].attacks[place]
    damage = fighter.boosted_damage if fighter.boosted_attack == place else chosen.damage
    copied = chosen.effects[0].does == Does.COPY
    if copied:
        place = cards[foe.form].copied_attack
        if place == NONE:
            tell(arena, log, Happening.FAILS, seat, 0, 0)
            return
        emit(log, Happening.ATTACKS, seat, fighter.card, foe.form, place, 1)
        chosen = cards[foe.form].attacks[place]
        damage = chosen.damage
    heads = chosen.flips_gate and toss(arena, log, seat, Coin.ATTACK)
    foe_asleep = foe.condition == Condition.ASLEEP
    # The effects that happen, as bits.
    happening = 0
    for number in range(chosen.effect_count):
        effect = chosen.effects[number]
        if not passes_gate(effect, heads, foe_asleep):
            continue
        if effect.does == Does.FAIL and not (copied and effect.gate == Gate.FOE_NOT_ASLEEP):
            tell(arena, log, Happening.FAILS, seat, 0, 0)
            return
        # A copied boost names an attack that the copier does not have.
        happening |= (not (copied and effect.does == Does.BOOST)) << number
    foe.received.damage = damage
    aim(arena, cards, log, seat, chosen, happening)
    defend(arena, cards, log, 1 - seat)
    land(arena, log, 1 - seat)
    follow_through(arena, cards, log, seat, chosen, happening)
    if foe.received.damage > 0 and has_power(arena, cards, 1 - seat, Does.RETALIATE):
        harm(arena, log, seat, Harm.RETALIATION, cards[foe.form].power.amount)


@rule
def aim(arena: Arena, cards: Cards, log: Log, seat: int, chosen: AttackStats, bits: int) -> None:
    """Work out the blow that is aimed at the foe."""
    fighter, foe = arena.fighters[seat], arena.fighters[1 - seat]
    blow = foe.received
    for number in range(chosen.effect_count):
        effect = chosen.effects[number]
        does = effect.does
        if not bits >> number & 1:
            continue
        if does == Does.STATUS and effect.detail == Condition.POISONED:
            blow.poison = effect.amount
        elif does == Does.STATUS:
            blow.condition = effect.detail
        elif does == Does.COINS or does == Does.COINS_UNTIL_TAILS:
            blow.damage *= count_heads(arena, log, seat, effect)
        elif does == Does.BONUS:
            blow.damage += effect.amount
        elif does == Does.OWN_COUNTERS or does == Does.FOE_COUNTERS:
            counters = (fighter.damage if does == Does.OWN_COUNTERS else foe.damage) // COUNTER
            start = blow.damage if effect.detail == PRINTED else effect.detail
            blow.damage = start + effect.amount * counters
        elif does == Does.HALF_HP:
            blow.damage = half_rounded_up(cards[foe.form].hp - foe.damage)
        elif does == Does.BLOCK:
            blow.block = effect.detail
        elif does == Does.MIRROR:
            last = fighter.received
            blow.damage, blow.poison = last.damage, last.poison
            blow.condition, blow.block = last.condition, last.block
    blow.damage = max(blow.damage, 0)


@rule
def count_heads(arena: Arena, log: Log, seat: int, effect: EffectStats) -> int:
    until_tails = effect.does == Does.COINS_UNTIL_TAILS
    heads = flipped = 0
    while heads == flipped if until_tails else flipped < effect.amount:
        heads += toss(arena, log, seat, Coin.DAMAGE)
        flipped += 1
    return heads


@rule
def has_side_effects(blow: Blow) -> bool:
    return blow.poison | blow.condition | blow.block != 0


@rule
def defend(arena: Arena, cards: Cards, log: Log, seat: int) -> None:
    """The blow meets the standing Power of `seat`, then the guard of its last attack."""
    fighter = arena.fighters[seat]
    blow, power = fighter.received, cards[fighter.form].power
    if has_power(arena, cards, seat, Does.GUARD):
        concerned = blow.damage > 0 or (
            power.detail == GuardKind.EVERYTHING and has_side_effects(blow)
        )
        if concerned and power_triggers(arena, log, seat, power):
            apply_guard(arena, log, seat, power.detail, power.amount)
    if fighter.guard != GuardKind.NONE:
        apply_guard(arena, log, seat, fighter.guard, fighter.guard_amount)
    if has_power(arena, cards, seat, Does.IMMUNE) and blow.poison | blow.condition:
        blow.poison, blow.condition = 0, Condition.NONE
        tell(arena, log, Happening.IMMUNE, seat, 0, 0)


@rule
def apply_guard(arena: Arena, log: Log, seat: int, guard: int, amount: int) -> None:
    blow = arena.fighters[seat].received
    full, wards_off = blow.damage, guard == GuardKind.EVERYTHING and has_side_effects(blow)
    if guard == GuardKind.EVERYTHING:
        clear(blow)
    elif guard == GuardKind.MINUS:
        blow.damage = max(full - amount, 0)
    elif guard == GuardKind.HALF:
        blow.damage = full // (2 * COUNTER) * COUNTER
    elif guard == GuardKind.DAMAGE or (
        full <= amount if guard == GuardKind.UP_TO else full >= amount
    ):
        blow.damage = 0
    if wards_off or blow.damage < full:
        tell(arena, log, Happening.SHIELDED, seat, full - blow.damage, wards_off)


@rule
def land(arena: Arena, log: Log, seat: int) -> None:
    blow = arena.fighters[seat].received
    if blow.damage > 0:
        harm(arena, log, seat, Harm.ATTACK, blow.damage)
    if blow.condition != Condition.NONE:
        afflict(arena, log, seat, blow.condition, 0)
    if blow.poison > 0:
        afflict(arena, log, seat, Condition.POISONED, blow.poison)
    if blow.block != BlockKind.NONE:
        arena.fighters[seat].block = blow.block
        tell(arena, log, Happening.BLOCKED, seat, blow.block, 0)


@rule
def follow_through(
    arena: Arena, cards: Cards, log: Log, seat: int, chosen: AttackStats, bits: int
) -> None:
    """What the attack does to the attacker."""
    fighter, dealt = arena.fighters[seat], arena.fighters[1 - seat].received.damage
    for number in range(chosen.effect_count):
        effect = chosen.effects[number]
        does, detail, amount = effect.does, effect.detail, effect.amount
        if does < Does.HEAL or not bits >> number & 1:
            continue
        if does <= Does.HEAL_HALF_DEALT:
            heal(arena, log, seat, healing(effect, dealt, fighter.damage))
        elif does == Does.RECOIL:
            harm(arena, log, seat, Harm.RECOIL, amount)
        elif does == Does.SELF_STATUS and not has_power(arena, cards, seat, Does.IMMUNE):
            afflict(arena, log, seat, detail, amount)
        elif does == Does.GUARD:
            fighter.guard, fighter.guard_amount = detail, amount
            tell(arena, log, Happening.GUARDS, seat, detail, amount)
        elif does == Does.BOND:
            fighter.bonded = True
            tell(arena, log, Happening.BONDS, seat, 0, 0)
        elif does == Does.BOOST:
            # It needs no end: after its next turn a Pokémon has no other.
            fighter.boosted_attack, fighter.boosted_damage = detail, amount
            tell(arena, log, Happening.BOOSTS, seat, amount, 0)


@rule
def healing(effect: EffectStats, dealt: int, damage: int) -> int:
    if effect.does == Does.HEAL_ALL:
        return damage
    if effect.does == Does.HEAL_DEALT:
        return dealt
    if effect.does == Does.HEAL_HALF_DEALT:
        return half_rounded_up(dealt)
    return effect.amount if effect.does == Does.HEAL or dealt > 0 else 0
