"""What one server will take on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    request_bytes: int = 1_000_000
    open_games: int = 1_000
    idle_seconds: float = 3_600
    #: Searches, users' agents and replays that are worked on at once. Others wait.
    slow_jobs: int = 4
    #: For an agent's answer to a posted state.
    answer_seconds: float = 20
