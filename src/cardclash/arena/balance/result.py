"""What a balance study found."""

from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

from ..reports.balance import balance_text
from ..reports.balance_page import balance_html

BALANCE_FORMAT = 1


@dataclass(repr=False)
class Balance:
    """What `cardclash.balance` found. Printing it shows the report.

    Attributes:
        game: The game's name.
        game_version: The version of its rules.
        agent: The name of the agent that played.
        games: The games that were asked for, behind each figure.
        seed: The seed that was asked for.
        settings: A dict for each column of the report: `label`, `options`, `players`, `games`,
            `seats`, `draws`, `lengths`, `truncated`, `forfeits`, `first_forfeit`, `skill`,
            `components` and `blanks`. Each seat, the skill and each component has a `score` with
            its `ci95`, and a `mean_return` with its `return_ci95`. After the first column, figures
            also have a `difference` from that one's, with its `difference_ci95`.
        agent_version: Which version of a shipped opponent played, such as `"champion-v0"`.
        move_time: The seconds that a user's agent had for a move, if they were limited.
        fresh_deals: Whether every game had a deal of its own.
        pays_amounts: Whether the game pays amounts, such as chips, and not just wins.
        partial: Whether the study was stopped early. A figure that had no games by then is empty.
        sweep: In a sweep, the card's `kind` and `name`, its `number`, and its `values`, one for
            each column. `crossed_with` lists the same for any further sweeps.
        judge: The name of the second judge, if there was one.
        tuning: After `tune`: the `file` that was written; its `changes`, each with the card's
            `kind` and `name`, the `number`, and its values `before` and `after`; and the cards that
            were `left` as they are, each with `why`.

    Example:
        >>> study = cardclash.balance("combat", "heuristic", 1000)
        >>> first, second = study.settings[0]["seats"]
        >>> first["score"] > second["score"]
        True
    """

    game: str
    game_version: int
    agent: str
    games: int
    seed: int
    settings: list[dict[str, Any]]
    agent_version: str | None = None
    move_time: float | None = None
    fresh_deals: bool = False
    pays_amounts: bool = False
    partial: bool = False
    sweep: dict[str, Any] | None = None
    judge: str | None = None
    tuning: dict[str, Any] | None = None

    @property
    def games_played(self) -> int:
        """The games of the agent against itself, in all settings together."""
        return sum(setting["games"] for setting in self.settings)

    def to_dict(self) -> dict[str, Any]:
        """Give the study as `--json` writes it.

        Returns:
            The attributes as plain values, with `format_version` and Cardclash's `version`.

        Example:
            >>> cardclash.balance("combat", "random", 10).to_dict()["agent"]
            'random'
        """
        return {"format_version": BALANCE_FORMAT, "version": version("cardclash"), **asdict(self)}

    def to_html(self) -> str:
        """Give the report that `--html` writes.

        Returns:
            One page, which has no scripts and fetches nothing.

        Example:
            >>> "drawn games" in cardclash.balance("combat", "random", 10).to_html()
            True
        """
        return balance_html(self.to_dict())

    def __repr__(self) -> str:
        return balance_text(self.to_dict())
