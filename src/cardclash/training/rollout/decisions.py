"""The decisions that a collector holds, each linked to the same seat's next."""

import torch
from torch import Tensor

#: In place of the number of a decision, and of an opponent.
NOTHING = -1


class Decisions:
    """The decisions that have not been handed out yet, oldest first."""

    def __init__(self, room: int, device: torch.device) -> None:
        self.count = self.closed = 0
        self.columns: dict[str, Tensor] = {}
        self.is_open = torch.zeros(room, dtype=torch.bool, device=device)
        #: The same seat's next decision, or `NOTHING`.
        self.following = torch.zeros(room, dtype=torch.int64, device=device)
        self.rewards = torch.zeros(room, device=device)
        #: For a seat's last decision in a game that was cut short: the value of what is left.
        self.left = torch.zeros(room, device=device)
        self.is_cut = torch.zeros_like(self.is_open)

    def add(self, **columns: Tensor) -> Tensor:
        """Note open decisions, and return their numbers."""
        new = slice(self.count, self.count + len(columns["actions"]))
        if new.stop > len(self.is_open):
            self._grow(2 * new.stop)
        for name, column in columns.items():
            if name not in self.columns:
                self.columns[name] = column.new_empty(len(self.is_open), *column.shape[1:])
            self.columns[name][new] = column
        self.is_open[new], self.following[new] = True, NOTHING
        self.rewards[new] = self.left[new] = self.is_cut[new] = 0
        self.count = new.stop
        return torch.arange(new.start, new.stop, device=self.is_open.device)

    def _grow(self, room: int) -> None:
        own = self.is_open, self.following, self.rewards, self.left, self.is_cut
        for column in (*self.columns.values(), *own):
            column.resize_(room, *column.shape[1:])

    def transitions(self) -> dict[str, Tensor]:
        """By decision: what its seat saw next, or why it saw nothing more."""
        following, is_cut = self.following[: self.count], self.is_cut[: self.count]
        goes_on = following != NOTHING
        found = {
            f"next_{name}": self.columns[name][following.clamp(min=0)] * goes_on[:, None]
            for name in ("observations", "masks")
        }
        return found | {"terminated": ~goes_on & ~is_cut, "truncated": is_cut}

    def close(self, numbers: Tensor, column: Tensor, outcomes: Tensor) -> None:
        """Note what these decisions led to, in one of `following`, `rewards` and `left`."""
        column[numbers], self.is_open[numbers] = outcomes, False
        self.closed += len(numbers)

    def advantages(self, rewards: Tensor, gamma: float, gae_lambda: float) -> Tensor:
        """An open decision's is 0, so the estimates of those before it end with its value."""
        held = slice(self.count)
        values, following = self.columns["values"][held], self.following[held]
        goes_on = following != NOTHING
        later = torch.where(goes_on, values[following], self.left[held])
        sums = torch.where(self.is_open[held], 0, rewards + gamma * later - values)
        weights = gamma * gae_lambda * goes_on
        # Each pass doubles how many of the seat's later errors are in a sum.
        while weights.any():
            sums = sums + weights * sums[following]
            weights, following = weights * weights[following], following[following]
        return sums

    def drop(self, numbers: Tensor) -> Tensor:
        """Forget these closed decisions. Returns each old number's new one."""
        stays = torch.ones_like(self.is_open[: self.count]).index_fill_(0, numbers, False)
        kept = stays.nonzero()[:, 0]
        # The extra last entry maps `NOTHING` to itself.
        renumbered = torch.cat([stays.cumsum(0) - 1, kept.new_full((1,), NOTHING)])
        self.count, self.closed = len(kept), self.closed - len(numbers)
        for column in (*self.columns.values(), self.is_open, self.rewards, self.left, self.is_cut):
            column[: self.count] = column.index_select(0, kept)
        self.following[: self.count] = renumbered[self.following[kept]]
        return renumbered
