"""A position of Combat, written down."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from ..contract import Cells, Log, Position, action_names, is_over
from ..contract.position import Name, number_of, require
from .options import MAX_HAND, MAX_HITS, CombatOptions, Table
from .rules import apply, legal
from .state import ACTIONS, MAX_ROUND, Action, State
from .text import CARD_NAMES

MOVES = action_names(Action)


class CombatPosition(Position):
    """Whose turn it is, and what they face, follows from the moves."""

    round: int = Field(ge=1, le=10**9)
    """The round, from 1."""
    hits: list[Annotated[int, Field(ge=0, le=MAX_HITS)]] = Field(min_length=2, max_length=2)
    """The hits that each seat has taken."""
    hand: list[Name] = Field(max_length=MAX_HAND)
    """The cards that one holds now: Strike, Power Blast, Block, Dodge or Run."""
    moves: list[Name] = Field(max_length=MAX_ROUND)
    """Both players' actions in this round, in order and by name, such as `strike` or `pass`."""

    @classmethod
    def of(cls, state: State, table: Table, options: CombatOptions, **common: Any) -> Self:
        held = enumerate(state.hand[common["seat"]])
        return cls(
            round=state.rounds,
            hits=state.hits.tolist(),
            hand=[CARD_NAMES[kind] for kind, count in held for _ in range(count)],
            moves=[MOVES[action] for action in state.history[: state.history_length]],
            **common,
        )

    def fill(self, state: State, table: Table, options: CombatOptions) -> None:
        kinds = [
            number_of(name, CARD_NAMES, "card", f"hand[{at}]") for at, name in enumerate(self.hand)
        ]
        moves = [
            number_of(name, MOVES, "move", f"moves[{at}]") for at, name in enumerate(self.moves)
        ]
        # Playing the moves shows who spent which cards. With those given back, they must be legal.
        trial = State.blank()
        self._play(trial, table, moves, checking=False)
        state.hand[:] = trial.played
        for kind in kinds:
            state.hand[self.seat, kind] += 1
        own, other = (int(np.sum(state.hand[seat])) for seat in (self.seat, 1 - self.seat))
        left = options.hand_size - own + len(kinds)
        require(min(left, options.hand_size - other) >= 0, "moves", "they spend more than a hand")
        require(own == options.hand_size, "hand", f"it must have {left} cards, not {len(kinds)}")
        dealt = np.sum(state.hand, axis=0)
        for name, used, copies in zip(CARD_NAMES, dealt, options.deck, strict=True):
            require(used <= copies, "hand", f"the deck has only {copies} of {name}")
        last = options.max_rounds or self.round
        require(self.round <= last, "round", f"the game ends with round {last}")
        self._play(state, table, moves, checking=True)

    def _play(self, state: State, table: Table, moves: list[int], checking: bool) -> None:
        state.rounds = self.round
        state.player = state.leader = (self.round - 1) % 2 if table.alternate_lead else 0
        ends_in_a_hit = bool(self.ending and moves[-1:] == [Action.TAKE_HIT])
        most = table.hits_to_lose - 1 + ends_in_a_hit
        require(max(self.hits) <= most, "hits", f"{table.hits_to_lose} hits end the game")
        state.hits[:] = self.hits
        for at, action in enumerate(moves):
            mask = Cells(np.zeros(ACTIONS, np.int8))
            legal(state, table, mask)
            who = f"seat {state.player} cannot {MOVES[action]} here"
            require(not is_over(state) and (mask[action] or not checking), f"moves[{at}]", who)
            if action == Action.TAKE_HIT and ends_in_a_hit:
                # The hits that are written down include this one.
                state.hits[state.player] -= 1
                fits = 0 <= np.min(state.hits) <= np.max(state.hits) < table.hits_to_lose
                require(fits, "hits", "they do not fit the last move")
            apply(state, table, action, Log.blank())
            require(state.rounds == self.round, f"moves[{at}]", "it ends the round; start anew")
        require(state.hits.tolist() == self.hits, "hits", "they do not fit the last move")
