"""A position of PokéWar, written down."""

from collections import Counter
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from ..contract import Part, Position
from ..contract.position import Name, number_of, require
from ..userfiles.place import Place
from ..userfiles.pokemon_names import refuse_absent_pokemon
from .cards import MAX_DECK, Card
from .display.text import deck_order, kinds_of, winners_in_order
from .options import MAX_HAND, MAX_QUIET_BOUTS, MAX_RETREATS, PokeWarOptions
from .piles import is_face_down, line_of, may_fight
from .state import Phase, State
from .stats import NONE
from .table import Table

Pile = Annotated[list[Name], Field(max_length=MAX_DECK)]
Step = Literal["face_down", "evolution", "face_up"]
STEPS: tuple[Step, ...] = ("face_down", "evolution", "face_up")


def names_of(kinds: list[Card]) -> list[str]:
    """A card goes by its id where its deck has another of the same name."""
    shared = Counter(card.name for card in kinds)
    return [card.id if shared[card.name] > 1 else card.name for card in kinds]


class Player(Part):
    """One player's side. A card goes by its name, or by its id if its deck has two of that name."""

    deck: Name
    """The name of the theme deck, or of this seat's deck in the option `decks`."""
    table: Name | None
    """The card on the table, or null if there is none or it is the opponent's and face down."""
    cards_in_hand: Annotated[int, Field(ge=0, le=MAX_HAND)] | None = None
    """Only for the opponent: how many cards they hold."""
    winners: Pile
    """The Winner pile, with a name for each copy: the oldest first, if it is never shuffled."""
    losers: Pile
    """The Loser pile."""
    unlocked: Pile
    """The evolutions that may fight, as what they evolve from has been played."""
    known: Pile = Field(default=[])
    """Cards that both know to be in this hand or face down, as when they missed a reshuffle."""
    retreats: int = Field(default=0, ge=0, le=MAX_RETREATS)
    """The retreats paid in this bout."""
    retreated: list[Name | None] = Field(default=[], max_length=MAX_HAND - 1)
    """Cards that went back into the deck, or null. The first is not the oldest unknown card of
    the hand, the second neither of the two oldest, and so on."""
    deck_order: Pile = Field(default=[])
    """The deck from the top, while it is a Winner pile that was not shuffled."""


class PokeWarPosition(Position):
    """What is left in each deck follows from its list."""

    to_move: Literal[0, 1]
    step: Step
    """What the mover does: lays a card face down, settles a locked evolution, or plays face up."""
    bout: int = Field(ge=1, le=10**9)
    """The bout, from 1."""
    quiet_bouts: int = Field(ge=0, le=MAX_QUIET_BOUTS)
    """The bouts since a card was last lost."""
    card_lost_this_bout: bool
    hand: list[Name] = Field(max_length=MAX_HAND)
    """One's own cards, in the order of the actions `play_0` to `play_4`."""
    players: list[Player] = Field(min_length=2, max_length=2)
    """By seat."""

    @classmethod
    def of(cls, state: State, table: Table, options: PokeWarOptions, **common: Any) -> Self:
        seat = common["seat"]
        names = [names_of(kinds_of(state, options, each)) for each in range(2)]

        def pile(owner: int, field: str) -> list[str]:
            counts = (
                (name, getattr(state.tally[owner, at], field))
                for at, name in enumerate(names[owner])
            )
            return [name for name, count in counts for _ in range(count)]

        def player(owner: int) -> Player:
            evolved = state.unlocked[owner] & ~table.decks[state.deck_list[owner]].basics
            retreated = np.trim_zeros(state.retreated[owner], "b")
            winners = [names[owner][kind] for kind in winners_in_order(state, owner)]
            return Player(
                deck=options.in_play.decks[state.deck_list[owner]].name,
                table=None if state.active[owner] == NONE else names[owner][state.active[owner]],
                cards_in_hand=None if owner == seat else state.held[owner],
                winners=pile(owner, "won") if options.shuffle_winners else winners,
                losers=pile(owner, "lost"),
                unlocked=[name for kind, name in enumerate(names[owner]) if evolved >> kind & 1],
                known=pile(owner, "known"),
                retreats=state.retreats[owner],
                retreated=[names[owner][kind - 1] if kind else None for kind in retreated],
                deck_order=[names[owner][kind] for kind in deck_order(state, owner)],
            )

        return cls(
            to_move=1 if state.player else 0,
            step=STEPS[state.phase],
            bout=state.bouts,
            quiet_bouts=state.quiet_bouts,
            card_lost_this_bout=bool(state.lost_this_bout),
            hand=[names[seat][kind] for kind in state.hand[seat, : state.held[seat]]],
            players=[player(owner) for owner in range(2)],
            **common,
        )

    def fill(self, state: State, table: Table, options: PokeWarOptions) -> None:
        state.player, state.phase, state.bouts = self.to_move, STEPS.index(self.step), self.bout
        state.quiet_bouts, state.lost_this_bout = self.quiet_bouts, self.card_lost_this_bout
        for owner in range(2):
            _SideFiller(self, owner, state, table, options).fill()
        if not self.ending:
            limit = options.max_quiet_bouts
            require(self.quiet_bouts < limit, "quiet_bouts", f"{limit} end the game")
            if state.phase == Phase.SETTLING:
                is_locked = not may_fight(state, self.to_move, state.active[self.to_move])
                require(is_locked, "step", "the mover's card on the table is not locked")


class _SideFiller:
    """Fills in one player's part of a state."""

    def __init__(
        self,
        position: PokeWarPosition,
        owner: int,
        state: State,
        table: Table,
        options: PokeWarOptions,
    ) -> None:
        self.position, self.owner, self.state, self.table = position, owner, state, table
        self.player, self.field = position.players[owner], f"players[{owner}]"
        decks = [options.decks[owner]] if options.decks else options.in_play.decks
        number = number_of(
            self.player.deck, [each.name for each in decks], "deck", f"{self.field}.deck"
        )
        state.deck_list[owner] = owner if options.decks else number
        self.cards = kinds_of(state, options, owner)

    def _kinds(self, names: list[str], field: str) -> list[int]:
        known = [*names_of(self.cards), *(card.id for card in self.cards)]
        held = known + [card.name for card in self.cards]
        advice = "this deck has none; set the options decks and cards"
        for name in names:
            refuse_absent_pokemon(name, held, Place(f"position.{field}"), advice)
        return [
            number_of(name, known, "card of this deck", field) % len(self.cards) for name in names
        ]

    def _pile(self, key: str) -> Counter[int]:
        return Counter(self._kinds(getattr(self.player, key), f"{self.field}.{key}"))

    def fill(self) -> None:
        state, owner, player = self.state, self.owner, self.player
        is_own, face_down = owner == self.position.seat, is_face_down(state, owner)
        hand = self._kinds(self.position.hand, "hand") if is_own else []
        laid = self._kinds([] if player.table is None else [player.table], f"{self.field}.table")
        self._check_table(is_own, bool(laid))
        held = len(hand) if is_own else player.cards_in_hand
        require(held is not None, f"{self.field}.cards_in_hand", "the opponent's is missing")
        field = "hand" if is_own else f"{self.field}.cards_in_hand"
        state.held[owner], state.active[owner] = held, laid[0] if laid else NONE
        state.hand[owner, : len(hand)], state.retreats[owner] = hand, player.retreats
        in_hand = state.held[owner] + face_down
        require(in_hand <= self.table.hand_size, field, f"hand_size is {self.table.hand_size}")
        is_to_play = owner == state.player and state.phase != Phase.SETTLING
        require(held or not is_to_play or self.position.ending, field, "the mover needs a card")
        unseen = self._fill_piles(Counter(hand + laid * face_down), Counter(laid * (not face_down)))
        require(unseen >= in_hand, field, "the deck has not so many cards left")
        require(state.known[owner] <= in_hand, f"{self.field}.known", "the hand is not so large")
        state.deck_size[owner] = unseen - in_hand
        for place, name in enumerate(player.retreated):
            if name is not None:
                (kind,) = self._kinds([name], f"{self.field}.retreated")
                state.retreated[owner, place] = kind + 1
        most = self.table.max_retreats
        require(player.retreats <= most, f"{self.field}.retreats", f"max_retreats is {most}")
        self._fill_order()

    def _fill_order(self) -> None:
        state, owner, field = self.state, self.owner, f"{self.field}.deck_order"
        order = self._kinds(self.player.deck_order, field)
        if self.table.shuffle_winners:
            require(not order, field, "nobody knows it, as shuffle_winners is on")
            return
        winners = self._kinds(self.player.winners, f"{self.field}.winners")
        state.winners[owner, : len(winners)] = winners
        if order:
            tallies = (state.tally[owner, kind] for kind in range(len(self.cards)))
            left = Counter({kind: each.unseen - each.known for kind, each in enumerate(tallies)})
            fits = len(order) == state.deck_size[owner] and Counter(order) == left
            require(fits, field, "it must list the whole deck, and `known` the whole hand")
            state.in_order[owner], state.deck[owner, : len(order)] = True, order[::-1]

    def _check_table(self, is_own: bool, has_card: bool) -> None:
        state, owner = self.state, self.owner
        if state.phase == Phase.CHOOSING:
            due = is_own and is_face_down(state, owner)
        else:
            due = state.phase == Phase.SETTLING or owner != state.player
        needs = f"with this step and to_move it must be {'a card' if due else 'null'}"
        require(has_card == due, f"{self.field}.table", needs)

    def _fill_piles(self, hidden: Counter[int], face_up: Counter[int]) -> int:
        """Returns the cards in the deck, in the hand or face down."""
        state, owner = self.state, self.owner
        won, lost, known, unlocked = map(self._pile, ("winners", "losers", "known", "unlocked"))
        state.won[owner] = won.total()
        state.lost[owner] = lost.total()
        state.known[owner] = known.total()
        state.unlocked[owner] = self.table.decks[state.deck_list[owner]].basics | sum(
            1 << k for k in unlocked
        )
        for kind, card in enumerate(self.cards):
            line, tally = line_of(state, self.table, owner, kind), state.tally[owner, kind]
            unseen = line.copies - won[kind] - lost[kind] - face_up[kind]
            only = f"the deck has only {line.copies} of {card.name}"
            require(unseen >= max(hidden[kind], known[kind]), self.field, only)
            tally.won = won[kind]
            tally.lost = lost[kind]
            tally.known = known[kind]
            tally.unseen = unseen
            is_told = not (won[kind] + lost[kind] and line.unlocks & ~state.unlocked[owner])
            require(is_told, f"{self.field}.unlocked", f"it lacks what evolves from {card.name}")
            may_have_won = not won[kind] or may_fight(state, owner, kind)
            require(may_have_won, f"{self.field}.winners", f"{card.name} is not unlocked")
        is_held = owner != self.position.seat or known <= hidden
        require(is_held, f"{self.field}.known", "a card of it is not in the hand")
        return sum(state.tally[owner, kind].unseen for kind in range(len(self.cards)))
