"""How a person makes each of Podmobs' moves."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ...contract.scene import Move
from ...errors import joined
from ..actions import NAMES
from ..card_table import support_of
from ..effects import Target, Verb
from ..language import effects_of
from ..options import PodmobsOptions
from ..rules.mobs import can_act, can_attack, can_cast, damage_of_hit, fielded, matchup_of
from ..state import ABILITIES, FIELD, TEAM, MobState, Phase, State
from ..table import ADVANTAGE, ATTACK_BONUS, DISADVANTAGE, HALVES_TAKEN, MISS, NEUTRAL, build_table
from .text import names_under_way

PROMPTS = {
    Phase.DRAFTING: "Draft a mob.",
    Phase.PICKING_ITEMS: "Pick an item.",
    Phase.FIELDING: "Put a mob on the field.",
    Phase.CHOOSING_CASTER: "Who casts {card}?",
    Phase.CHOOSING_TARGET: "Choose the {target} of {card}.",
    Phase.DEFENDING: "{mob} faces {damage} damage.",
    Phase.LUCKY_DAMAGE: "Choose a mob to lose 3 health.",
    Phase.LUCKY_HEALTH: "Choose a mob to gain 3 temporary health.",
    Phase.LUCKY_MANA: "Choose a mob to gain 2 mana.",
}
#: By the first word of an action's name.
DEEDS = {
    "attack": "attack with a mob",
    "swap": "swap a mob out",
    "summon": "summon a reserve",
    "play": "play a card",
}
BUTTONS = {
    "lucky_draw": "Lucky Draw, for 1 AP",
    "end_turn": "End turn",
    "roll_defence": "Roll in defence",
    "take_hit": "Take the hit",
}
MATCHUPS = {NEUTRAL: "Even", ADVANTAGE: "Advantage", DISADVANTAGE: "Disadvantage"}
_table_of = lru_cache(maxsize=16)(build_table)


def mob_id(owner: int, place: int) -> str:
    return f"mob-{owner}-{place}"


def slot_id(owner: int, slot: int) -> str:
    return f"support-{owner}-{slot}"


def _deeds(legal: Sequence[int]) -> str:
    allowed = {NAMES[action].partition("_")[0] for action in legal}
    if allowed == {"summon"}:
        return "Your field is empty, so summon a reserve."
    deeds = [words for kind, words in DEEDS.items() if kind in allowed]
    return f"{joined(deeds, 'or').capitalize()}, for 1 AP." if deeds else "No mob can act."


def _stakes(state: State, options: PodmobsOptions) -> str:
    table, attacker = _table_of(options), state.mobs[state.active, state.actor]
    defender = state.mobs[state.player, state.struck]
    halves = HALVES_TAKEN[matchup_of(table, table.cards, attacker.card, defender.card)]
    changes = [
        f"a {die} makes it {(state.damage * half + 1) // 2}"
        for die, half in enumerate(halves, 1)
        if half != 2
    ]
    return f" If you roll, {joined(changes)}."


def prompt(state: State, options: PodmobsOptions, legal: Sequence[int]) -> str:
    if state.phase == Phase.ACTING:
        return _deeds(legal)
    asked = PROMPTS[Phase(state.phase)].format(**names_under_way(state, options.card_set))
    return asked + (_stakes(state, options) if state.phase == Phase.DEFENDING else "")


def _attack_note(options: PodmobsOptions, attacker: MobState, defender: MobState) -> str:
    table = _table_of(options)
    matchup = matchup_of(table, table.cards, attacker.card, defender.card)
    bonuses = (bonus for bonus in ATTACK_BONUS[matchup] if bonus != MISS)
    hits = [damage_of_hit(table.cards, attacker, defender, bonus) for bonus in bonuses]
    damage = "–".join(map(str, sorted({min(hits), max(hits)})))
    return f"{MATCHUPS[matchup]}: {damage} damage, {len(hits)} in 6 hit"


def _cast_note(state: State, options: PodmobsOptions, side: int, target: MobState) -> str:
    if not (0 <= state.slot < ABILITIES and options.ability_matchups):
        return ""
    table, picked = _table_of(options), Target.ENEMY if side else Target.ALLY
    effects = effects_of(options.card_set.support(state.support[state.active, state.slot]))
    if not any((effect.verb, effect.target) == (Verb.DEAL, picked) for effect in effects):
        return ""
    matchup = matchup_of(
        table, table.cards, state.mobs[state.active, state.actor].card, target.card
    )
    bonus: int = table.ability_bonus[matchup]
    return MATCHUPS[matchup] + f": {bonus:+} damage" * (bonus != 0)


def reasons(state: State, options: PodmobsOptions) -> dict[str, str]:
    """By card of the mover's: why it would be, that it begins no move."""
    table, seat, found = _table_of(options), state.player, {}
    field = [state.mobs[seat, place] for place in range(FIELD)]
    if state.phase == Phase.CHOOSING_CASTER:
        for place, mob in enumerate(field):
            cost = support_of(table.cards, state.support[seat, state.slot]).cost
            found[mob_id(seat, place)] = f"Needs {cost} mana" if can_act(mob) else "Is stunned"
    if state.phase != Phase.ACTING:
        return found
    for place, mob in enumerate(field):
        why = "No enemy on the field" if can_attack(table, mob) else "Has attacked"
        found[mob_id(seat, place)] = why if can_act(mob) else "Is stunned"
    for place in range(FIELD, TEAM):
        found[mob_id(seat, place)] = "Swap a mob out for it"
    for slot, number in enumerate(state.support[seat]):
        card, why = support_of(table.cards, number), "No enemy on the field"
        if not fielded(state, seat):
            why = "Summon a mob first"
        elif card.needs_caster and not any(can_cast(mob, card) for mob in field):
            why = (
                f"No caster with {card.cost} mana"
                if any(map(can_act, field))
                else "No mob can cast"
            )
        found[slot_id(seat, slot)] = why
    return found


def label_move(state: State, options: PodmobsOptions, action: int) -> Move:
    cards, seat, name = options.card_set, state.player, NAMES[action]

    def mob_at(side: int, place: int) -> MobState:
        return state.mobs[(seat + side) % options.players, place]

    def on_mobs(words: str, *spots: tuple[int, int], verb: str = "", note: str = "") -> Move:
        """A spot is a side and a place."""
        owned = [((seat + side) % options.players, place) for side, place in spots]
        names = [cards.mobs[state.mobs[spot].card].name for spot in owned]
        return Move(action, words.format(*names), [mob_id(*spot) for spot in owned], verb, note)

    match name.partition("_")[0], [int(number) for number in re.findall(r"\d+", name)]:
        case "draft", [mob]:
            return Move(action, f"Draft {cards.mobs[mob].name}", [f"offer-{mob}"])
        case "pick", [item]:
            return Move(action, f"Pick {cards.items[item].name}", [f"offer-{item}"])
        case "play", [slot]:
            card = cards.support(state.support[seat, slot])
            return Move(action, f"Play {card.name}", [slot_id(seat, slot)])
        case "attack", [side, place, own]:
            note = _attack_note(options, state.mobs[seat, own], mob_at(side, place))
            return on_mobs("{} attacks {}", (0, own), (side, place), verb="Attack", note=note)
        case "swap", [place, reserve]:
            return on_mobs("Swap {} out for {}", (0, place), (0, reserve), verb="Swap in")
        case "summon", [place]:
            return on_mobs("Summon {}", (0, place), verb="Summon")
        case "target", [side, place]:
            return on_mobs(
                "Target {}",
                (side, place),
                note=_cast_note(state, options, side, mob_at(side, place)),
            )
        case "cast", [place]:
            return on_mobs("Cast with {}", (0, place))
        case verb, [place]:
            return on_mobs(f"{verb.title()} {{}}", (0, place))
    return Move(action, BUTTONS[name])
