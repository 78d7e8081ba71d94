"""What a user may bring to a run. The run records its names, and never loads it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...agents.spec import AgentSpec
from ...envs.errors import CardclashError
from .folder import RUN_FILE, Run


@dataclass(frozen=True)
class OwnCode:
    policy: Any = None
    policy_kwargs: Mapping[str, Any] | None = None
    callback: Any = None
    shape_rewards: Any = None

    def __post_init__(self) -> None:
        if not (self.shape_rewards is None or callable(self.shape_rewards)):
            raise CardclashError("shape_rewards must be a function from transitions to rewards")
        if not (self.policy_kwargs is None or isinstance(self.policy_kwargs, Mapping)):
            raise CardclashError("policy_kwargs must be a dict")

    @property
    def has_policy(self) -> bool:
        return self.policy is not None or bool(self.policy_kwargs)

    def names(self) -> dict[str, str]:
        """By argument, for what must stay the same when the run is resumed."""
        given = {"policy": self.policy, "shape_rewards": self.shape_rewards}
        names = {key: _name(each) for key, each in given.items() if each is not None}
        if self.policy_kwargs:
            names["policy_kwargs"] = ", ".join(sorted(self.policy_kwargs))
        return names

    def require_as_recorded(self, recorded: Mapping[str, str]) -> None:
        if self.names() != recorded:
            had = "; ".join(f"{key} ({name})" for key, name in recorded.items())
            raise CardclashError(
                f"this run was started with {had}. A run folder holds no code, so resume it with "
                "cardclash.train and give the same again"
                if recorded
                else f"this run was started without {' or '.join(self.names())}, and must go on so"
            )


def refuse_stored_code(run: Run, opponents: Sequence[str], teacher: Any, warm_start: bool) -> None:
    """Raise if going on would run code that the record names, and the caller did not."""
    needed = dict.fromkeys(run.opponents, "each of its opponents again, with --opponent")
    if warm_start and run.settings["imitation_steps"] and not run.init:
        needed[run.settings["teacher"]] = "it again, with --set teacher="
    for recorded, advice in needed.items():
        for spec in {recorded, run.as_meant(recorded)} - {*opponents, teacher}:
            if AgentSpec.parse(spec).runs_code:
                raise CardclashError(
                    f"{RUN_FILE} names the code {spec!r}, and a stored file never runs code. "
                    f"If you trust it, give {advice}"
                )


def _name(code: Any) -> str:
    return code if isinstance(code, str) else getattr(code, "__name__", type(code).__name__)
