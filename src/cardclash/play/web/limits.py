"""What one server will take on."""

from dataclasses import dataclass

from ...envs.runtime.clock import checked_move_time


@dataclass(frozen=True)
class Limits:
    """What one server will take on.

    Attributes:
        request_bytes: The largest request body.
        open_games: Games that are kept in memory. The others wait in the store.
        idle_seconds: How long a game that nobody asks about is kept.
        slow_jobs: Searches that are worked on at once; others wait. Replays, and each of the
            user's agents, have as many places again, so that none can hold up another.
        answer_seconds: The time for an agent's answer to a posted state.
        move_time: Seconds that a user's agent may take over one move before it forfeits the game.
            None is no limit.
        store_bytes: The size of the stored games at which a new one is refused with 429.

    Example:
        >>> from cardclash.play.web import Limits, create_app
        >>> app = create_app(limits=Limits(open_games=50, move_time=2))
    """

    request_bytes: int = 1_000_000
    open_games: int = 1_000
    idle_seconds: float = 30 * 24 * 3_600
    slow_jobs: int = 4
    answer_seconds: float = 20
    move_time: float | None = 60
    store_bytes: int = 1_000_000_000

    def __post_init__(self) -> None:
        checked_move_time(self.move_time)
