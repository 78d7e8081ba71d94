"""From a written position of Podmobs to its state, refusing by name what cannot be."""

from typing import Any

from ...contract.position import number_of, require
from ..cards import MAX_ABILITIES
from ..effects import FOR_GOOD, MAX_HEALTH, MAX_STAT
from ..generator.seeds import seed_runs
from ..generator.sets import drawn_cards
from ..options import PodmobsOptions
from ..rules.mobs import can_cast, fielded, health_left, matchup_of
from ..rules.support import card_in_play
from ..state import (
    ABILITIES,
    FIELD,
    ITEMS,
    NO_CARD,
    NOBODY,
    SUPPORT,
    TEAM,
    DrawingState,
    Phase,
    Pile,
    State,
)
from ..table import NEUTRAL, Table, cards_of
from .format import Hit, Mob, Player, Support, TurnSoFar, Written

PILES = {
    "unknown": Pile.UNKNOWN,
    "deck": Pile.SHUFFLED,
    "hand": Pile.HAND,
    "under_deck": Pile.UNDER_DECK,
    "in_play": Pile.IN_PLAY,
    "used": Pile.GONE,
}
#: The lowest and the highest amount of each.
TIMED_FIELDS = {
    "shield": (1, MAX_HEALTH),
    "attack_change": (-MAX_STAT, MAX_STAT),
    "defence_change": (-MAX_STAT, MAX_STAT),
    "poison": (1, MAX_STAT),
}
LUCKY_PHASES = {2: Phase.LUCKY_DAMAGE, 5: Phase.LUCKY_HEALTH, 6: Phase.LUCKY_MANA}


class Reading:
    def __init__(
        self, position: Written, state: State, table: Table, options: PodmobsOptions
    ) -> None:
        self.position, self.state, self.table = position, state, table
        if isinstance(state, DrawingState):
            seed = position.card_seed
            is_listed = seed is not None and any(
                seed in run for run in seed_runs(options.card_seeds)
            )
            require(is_listed, "card_seed", f"it must be one of {options.card_seeds:.60}")
            state.drawn = drawn_cards(seed, options.draws_all_effects)
        else:
            require(position.card_seed is None, "card_seed", "it goes with the option card_seeds")
        self.cards, self.count = options.in_game(state).card_set, options.players
        self.is_plain = cards_of(state, table).is_plain
        self._named: set[str] = set()

    def fill(self) -> None:
        position, state = self.position, self.state
        listed = f"the option players is {self.count}, but {len(position.players)} are listed"
        require(len(position.players) == self.count, "players", listed)
        state.slot = state.actor = NOBODY
        state.support[:] = NO_CARD
        for owner, player in enumerate(position.players):
            self._team(owner, player)
        if position.turn is None:
            self._set_up()
        for owner, player in enumerate(position.players):
            self._hand(owner, player)
        if position.turn:
            self._turn(position.turn)
        support = (*self.cards.abilities, *self.cards.items)
        for at, name in enumerate(position.discarded):
            is_allowed = position.turn and self.table.lucky_leftovers
            require(is_allowed, "discarded", "only a Lucky Draw from the leftovers discards")
            number = self._card(name, support, "card", f"discarded[{at}]")
            if (item := number - len(self.cards.abilities)) >= 0:
                number = MAX_ABILITIES + item
            state.discarded |= 1 << number
        abilities = (card.name for card in self.cards.abilities)
        left = len(self.cards.abilities) - len(self._named.intersection(abilities))
        unknown = sum(player.abilities.count(None) for player in position.players)
        require(unknown <= left, "discarded", "it leaves too few abilities for the opponents")

    def _card(self, name: str, cards: Any, kind: str, field: str) -> int:
        number = number_of(name, (card.name for card in cards), kind, field)
        require(cards[number].name not in self._named, field, "this card is listed twice")
        self._named.add(cards[number].name)
        return number

    def _team(self, owner: int, player: Player) -> None:
        in_battle = self.position.turn is not None
        first_reserve = FIELD if in_battle else len(player.field)
        room = f"it has only {TEAM - first_reserve} places"
        require(first_reserve + len(player.reserve) <= TEAM, f"players[{owner}].reserve", room)
        for key, first in (("field", 0), ("reserve", first_reserve)):
            for at, mob in enumerate(getattr(player, key)):
                field = f"players[{owner}].{key}[{at}]"
                require(mob or in_battle, field, "no place is null before the battle")
                if mob:
                    stored = self.state.mobs[owner, first + at]
                    self._mob(mob, stored, field, is_fighting=in_battle and key == "field")
        self._fallen(owner, player)
        may_be_owed = (in_battle and not self.is_plain) or not player.next_ap
        require(may_be_owed, f"players[{owner}].next_ap", "no card can have given it")
        self.state.next_ap[owner] = player.next_ap

    def _fallen(self, owner: int, player: Player) -> None:
        """They lie in the empty places, in any order."""
        team = [self.state.mobs[owner, place] for place in range(TEAM)]
        empty = [mob for mob in team if self.position.turn and not mob.health]
        field, is_whole = f"players[{owner}].fallen", len(player.fallen) == len(empty)
        require(
            is_whole or (self.is_plain and not player.fallen), field, f"it has {len(empty)} mobs"
        )
        for at, (name, mob) in enumerate(zip(player.fallen, empty, strict=False)):
            mob.card = self._card(name, self.cards.mobs, "mob", f"{field}[{at}]")
            self.state.drafted |= 1 << mob.card

    def _mob(self, mob: Mob, stored: Any, field: str, is_fighting: bool) -> None:
        stored.card = number = self._card(mob.name, self.cards.mobs, "mob", f"{field}.name")
        self.state.drafted |= 1 << number
        for key in ("health", "mana"):
            most = getattr(self.cards.mobs[number], key)
            require(getattr(mob, key) <= most, f"{field}.{key}", f"{mob.name} has at most {most}")
            is_whole = self.position.turn or getattr(mob, key) == most
            require(is_whole, f"{field}.{key}", f"it is {most} until the battle begins")
        for key in ("lucky_health", "stun_turns", *TIMED_FIELDS):
            may_have = is_fighting or not getattr(mob, key)
            require(may_have, f"{field}.{key}", "it is not on the field")
        for key in ("poison", "attack_gain", "defence_gain"):
            may_have = (self.position.turn and not self.is_plain) or not getattr(mob, key)
            require(may_have, f"{field}.{key}", "no card can have given it")
        for key in ("attack", "defence"):
            stat = getattr(self.cards.mobs[number], key) + getattr(mob, f"{key}_gain")
            require(0 <= stat <= MAX_STAT, f"{field}.{key}_gain", f"{key} stays in 0 to {MAX_STAT}")
            setattr(stored, f"{key}_gain", getattr(mob, f"{key}_gain"))
        for key in ("health", "mana", "has_attacked", "lucky_health", "stun_turns"):
            setattr(stored, key, getattr(mob, key))
        for key, (low, high) in TIMED_FIELDS.items():
            if effect := getattr(mob, key):
                is_sound = effect.amount and low <= effect.amount <= high
                require(is_sound, f"{field}.{key}.amount", f"no card gives {effect.amount}")
                has_turns = effect.turns or not (self.is_plain or key.endswith("_change"))
                require(has_turns, f"{field}.{key}.turns", "this effect cannot last for good")
                setattr(stored, key, effect.amount)
                setattr(stored, f"{key.removesuffix('_change')}_turns", effect.turns or FOR_GOOD)

    def _set_up(self) -> None:
        """Work out the phase from the cards taken, and check that they were taken in turn."""
        state, players, count = self.state, self.position.players, self.count
        back = -1 if self.table.snake_draft else 1
        laps = [seat for lap in range(TEAM) for seat in range(count)[:: back if lap % 2 else 1]]
        drafted = [len(each.field + each.reserve) for each in players]
        picked = [len(each.items) for each in players]
        placed = [len(each.field) for each in players]
        steps = {
            Phase.DRAFTING: ("reserve", drafted, laps),
            Phase.PICKING_ITEMS: ("items", picked, [*range(count)] * ITEMS),
            Phase.FIELDING: ("field", placed, sorted([*range(count)] * FIELD)),
        }
        is_due = True
        for phase, (key, taken, order) in steps.items():
            picks = sum(taken) if is_due else 0
            for seat, own in enumerate(taken):
                due = order[:picks].count(seat)
                problem = f"picks go in turn, so it has {due} by now"
                require(own == due, f"players[{seat}].{key}", problem)
            if is_due and picks < len(order):
                state.phase, state.picks, state.player, is_due = phase, picks, order[picks], False
        require(not is_due, "turn", "all have fielded their mobs, so it cannot be null")

    def _hand(self, owner: int, player: Player) -> None:
        state, field, is_own = self.state, f"players[{owner}]", owner == self.position.seat
        has_deck = self.position.turn is not None or len(player.field) == FIELD
        dealt = ABILITIES * (self.position.turn is not None or state.phase != Phase.DRAFTING)
        is_dealt = len(player.abilities) == dealt
        require(is_dealt, f"{field}.abilities", f"it must have {dealt} entries")
        has_items = len(player.items) == ITEMS or not has_deck
        require(has_items, f"{field}.items", f"it must have {ITEMS}")
        listed: list[tuple[str, int, Support | None]] = []
        for key, first in (("abilities", 0), ("items", ABILITIES)):
            for at, card in enumerate(getattr(player, key)):
                listed.append((f"{field}.{key}[{at}]", first + at, card))
        for place, slot, card in listed:
            require(card or not is_own, place, "one knows one's own abilities")
            if card:
                self._support(card, owner, slot, place, has_deck)
        under = sorted((card.depth, slot) for _, slot, card in listed if card and card.depth)
        in_order = [depth for depth, _ in under] == [*range(1, len(under) + 1)]
        require(in_order, f"{field}.abilities", "their depths must count up from 1")
        state.under[owner, : len(under)] = [at for _, at in under]
        state.under_count[owner] = len(under)
        piles = state.pile[owner].tolist()
        is_told = player.cards_in_hand is not None or is_own or not has_deck
        require(is_told, f"{field}.cards_in_hand", "an opponent's is missing")
        if has_deck:
            seen = piles.count(Pile.HAND)
            unspent = SUPPORT - sum(pile > Pile.HAND for pile in piles)
            held = seen if is_own else player.cards_in_hand or 0
            is_possible = seen <= held <= unspent
            require(is_possible, f"{field}.cards_in_hand", f"it must be from {seen} to {unspent}")
            state.held[owner], state.shuffled[owner] = held, unspent - held
            came_early = unspent > held and any(card and card.came_back for _, _, card in listed)
            problem = "none comes back before the deck is used up"
            require(self.table.lucky_leftovers or not came_early, f"{field}.abilities", problem)

    def _support(self, card: Support, owner: int, slot: int, field: str, has_deck: bool) -> None:
        state, pile, is_ability = self.state, PILES[card.where], slot < ABILITIES
        cards = self.cards.abilities if is_ability else self.cards.items
        number = self._card(card.name, cards, "ability" if is_ability else "item", f"{field}.name")
        places = ["deck", "hand"] if has_deck and owner == self.position.seat else ["unknown"]
        if self.position.turn:
            returns = is_ability and not self.table.abilities_once
            places += ["under_deck", "in_play"] if returns else ["in_play", "used"]
        if owner != self.position.seat and is_ability:
            is_known = card.came_back or pile > Pile.HAND
            require(is_known, field, "an opponent's is null until it is played")
        if owner != self.position.seat and (is_ability or card.came_back):
            places += ["hand"]
        require(card.where in places, f"{field}.where", f"it can be {' or '.join(places)}")
        has_depth = card.depth is not None
        require(has_depth == (pile == Pile.UNDER_DECK), f"{field}.depth", "it goes with under_deck")
        is_public = (is_ability and not self.table.abilities_once) or self.table.lucky_leftovers
        may_be_back = is_public and pile == Pile.HAND and self.position.turn
        problem = "only a card in the hand that was shown before can"
        require(may_be_back or not card.came_back, f"{field}.came_back", problem)
        state.support[owner, slot] = number + MAX_ABILITIES * (not is_ability)
        state.pile[owner, slot] = pile
        state.played[owner, slot] = card.came_back or pile > Pile.HAND
        state.picked |= (not is_ability) << number
        if pile == Pile.IN_PLAY:
            turn = self.position.turn
            is_free = turn and turn.seat == owner and state.slot == NOBODY
            require(is_free, f"{field}.where", "only one card is in play, and on its owner's turn")
            state.slot = slot

    def _turn(self, turn: TurnSoFar) -> None:
        state, is_over = self.state, self.position.ending is not None
        require(turn.seat < self.count, "turn.seat", f"this game has {self.count} seats")
        state.rounds, state.ap, state.may_draw_lucky = turn.round, turn.ap, turn.may_draw_lucky
        state.active = state.player = turn.seat
        state.ap_gained, last = turn.ap_gained, self.table.max_rounds
        require(turn.round <= last, "turn.round", f"the game ends after round {last}")
        is_drawing = turn.may_draw_lucky or turn.lucky_roll
        require(self.table.lucky_draw or not is_drawing, "turn", "this game has no Lucky Draw")
        standing = [seat for seat in range(self.count) if health_left(state, seat)]
        state.losers = sum(1 << seat for seat in range(self.count) if seat not in standing)
        may_go_on = is_over or len(standing) > 1
        require(may_go_on, "players", "fewer than two have mobs, so the game is over")
        require(is_over or turn.seat in standing, "turn.seat", "that player has no mobs left")
        under_way = [state.slot != NOBODY, turn.hit is not None, turn.lucky_roll is not None]
        problem = "only one of a card, a hit and a lucky_roll is under way"
        require(sum(under_way) <= 1, "turn", problem)
        can_act = is_over or turn.ap or any(under_way)
        require(can_act, "turn.ap", "with none left, the turn has passed")
        is_fielded = is_over or fielded(state, turn.seat) or not any(under_way)
        require(is_fielded, "turn", "a player with an empty field must summon first")
        state.phase = LUCKY_PHASES.get(turn.lucky_roll or 0, Phase.ACTING)
        if turn.hit:
            self._hit(turn.hit)
        elif state.slot != NOBODY:
            self._card_in_play(turn)
        is_casting = turn.caster is None or (state.actor == turn.caster and not turn.hit)
        require(is_casting, "turn.caster", "no ability is in play")
        require(state.aimed or not turn.enemy, "turn.enemy", "no card waits for its ally")

    def _hit(self, hit: Hit) -> None:
        state = self.state
        is_opponent = hit.seat < self.count and hit.seat != state.active
        require(is_opponent, "turn.hit.seat", "it is no opponent")
        attacker, target = state.mobs[state.active, hit.attacker], state.mobs[hit.seat, hit.target]
        require(attacker.health, "turn.hit.attacker", "that place is empty")
        require(target.health, "turn.hit.target", "that place is empty")
        is_open = (
            matchup_of(self.table, cards_of(state, self.table), attacker.card, target.card)
            != NEUTRAL
        )
        require(is_open, "turn.hit", "there is no defence roll in a neutral match-up")
        state.phase, state.player, state.damage = Phase.DEFENDING, hit.seat, hit.damage
        state.actor, state.struck = hit.attacker, hit.target

    def _card_in_play(self, turn: TurnSoFar) -> None:
        state = self.state
        card = card_in_play(state, self.table)
        if card.needs_caster and turn.caster is None:
            able = any(can_cast(state.mobs[turn.seat, place], card) for place in range(FIELD))
            require(able, f"players[{turn.seat}].field", "no mob can cast the ability in play")
            state.phase = Phase.CHOOSING_CASTER
            return
        is_aimed = card.picks_ally or card.picks_enemy
        require(is_aimed, "turn", "the card in play takes no target, so it has been resolved")
        if card.needs_caster and turn.caster is not None:
            require(state.mobs[turn.seat, turn.caster].health, "turn.caster", "that place is empty")
            state.actor = turn.caster
        if turn.enemy and card.picks_ally and card.picks_enemy:
            names = (mob.name for mob in self.cards.mobs)
            number = number_of(turn.enemy, names, "mob", "turn.enemy")
            rivals = (seat for seat in range(self.count) if seat != turn.seat)
            enemies = (state.mobs[seat, place] for seat in rivals for place in range(FIELD))
            is_there = any(mob.health and mob.card == number for mob in enemies)
            require(is_there, "turn.enemy", "it is on no opposing field")
            state.aimed = number + 1
        state.phase = Phase.CHOOSING_TARGET
