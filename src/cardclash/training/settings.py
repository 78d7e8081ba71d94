"""Every hyperparameter, with its default."""

from collections.abc import Mapping
from itertools import permutations
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from ..agents.heuristics.agent import find_heuristic
from ..agents.spec import AgentSpec
from ..envs.contract import Game
from ..envs.errors import CardclashError
from ..envs.registry import find_game
from ..envs.runtime.threads import thread_count
from ..envs.storage import check_format
from ..envs.userfiles.formats import read_toml
from ..envs.userfiles.place import Place, parse_whole
from ..envs.validation import validate

CONFIG_FORMAT = 1
WHAT = "training setting"
#: A short trial should not wait for a full warm start, so it gets at most this many for each step.
WARM_STEPS_A_STEP = 10
LISTS = ("hidden", "value_hidden", "baselines")
Width = Annotated[int, Field(ge=1, le=4096)]


def _setting(default: float, low: float, high: float, meaning: str) -> Any:
    return Field(default=default, ge=low, le=high, description=meaning)


class Settings(BaseModel):
    """The settings of one run. `docs/training.md` lists them from the descriptions below."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    steps: int = _setting(2_000_000, 1, 10**12, "Learner decisions to train for")
    save_every: int = _setting(250_000, 1, 10**12, "Steps between saves, each joining the pool")
    score_games: int = _setting(2_000, 2, 10**7, "Games against each baseline at a save")
    threads: int = _setting(0, 0, 1024, "Cores to use at most; 0 is all. The weights stay the same")

    network: Literal["mlp", "cards"] = Field(
        default="mlp", description="A flat network, or one that shares weights across cards"
    )
    card_width: int = _setting(64, 2, 1024, "Width of the layers that score an action's cards")
    pair_width: int = _setting(0, 0, 1024, "Width of those that read its match-ups; 0 is none")
    hidden: list[Width] = Field(
        default=[128, 128], max_length=8, description="Layer widths of the MLP or the trunk"
    )
    activation: Literal["relu", "tanh"] = Field(
        default="relu", description="Between an MLP's layers"
    )
    num_envs: int = _setting(2048, 2, 2**20, "Games played at once")
    rollout: int = _setting(8, 1, 4096, "Steps for each game between updates")
    batch_size: int = _setting(1024, 2, 2**24, "Samples in a gradient step")
    epochs: int = _setting(2, 1, 100, "Passes over each rollout")
    optimizer: Literal["adam", "soap"] = Field(
        default="adam", description="Adam, or SOAP, whose slower steps suit long runs"
    )
    learning_rate: float = _setting(2e-3, 0, 1, "As PPO starts; it falls linearly")
    final_learning_rate: float = _setting(2e-5, 0, 1, "At the last step")
    entropy: float = _setting(0.03, 0, 10, "Entropy coefficient at the start; it falls linearly")
    final_entropy: float = _setting(0.002, 0, 10, "At the last step")
    gamma: float = _setting(1.0, 0, 1, "Discount")
    gae_lambda: float = _setting(0.8, 0, 1, "Bias against variance in the advantages")
    clip_range: float = _setting(0.2, 0, 10, "PPO's clipping")
    value_weight: float = _setting(0.5, 0, 10**6, "Weight of the critic's loss")

    lookahead: int = _setting(
        0, 0, 256, "Moves that a value network rates at each decision; 0 is PPO without one"
    )
    value_share: float = _setting(
        0, 0, 1, "The part of the run before PPO, in which it learns first"
    )
    value_after: float = _setting(
        0, 0, 100, "Without lookahead: further steps, as a part of the run, that fit one after PPO"
    )
    value_hidden: list[Width] = Field(
        default=[64, 32],
        min_length=1,
        max_length=8,
        description="Layer widths of the value network",
    )
    value_width: int = _setting(32, 2, 1024, "Width of its layers that read a card")
    value_learning_rate: float = _setting(3e-3, 0, 1, "Its rate at the start; it falls linearly")
    value_batch_size: int = _setting(512, 2, 2**24, "Positions in one of its gradient steps")
    value_lambda: float = _setting(0.85, 0, 1, "Bias against variance in its targets")
    random_moves: float = _setting(0.02, 0, 1, "Moves played at random, to widen what it sees")
    random_picks: float = _setting(0.3, 0, 1, "The same in a draft")
    decided_lead: float = _setting(
        1, 0, 1, "The lead by its values beyond which games are given up; 1 is never"
    )

    init: str = Field(
        default="", description="The network that a run starts from, unless `--init` names one"
    )
    teacher: str = Field(default="heuristic", description="The agent that a warm start imitates")
    imitation_steps: int = _setting(0, 0, 10**12, "Decisions of that warm start, before PPO")
    play_outs: int = _setting(0, 0, 1000, "Heuristic games from each of them, to teach the critic")

    latest_share: float = _setting(0.4, 0, 1, "Games in which the learner plays every seat")
    baselines: list[str] = Field(
        default=[], max_length=8, description="The league's; none means `random` and `heuristic`"
    )
    baseline_share: float = _setting(
        0.2, 0, 1, "Games against the baselines; the pool gets the rest"
    )
    rivals: int = _setting(2, 1, 64, "Checkpoints of the pool that are in play at a time")
    varied_share: float = _setting(0, 0, 1, "Games that each play a generated card set")
    house_rules_share: float = _setting(
        0, 0, 1, "Games under random house rules, with generated sets if there are any"
    )

    @property
    def cores(self) -> int:
        """How many threads may work at once."""
        return min(self.threads or thread_count(), thread_count())

    @property
    def value_steps(self) -> int:
        """The steps before PPO starts."""
        return round(self.steps * self.value_share) if self.lookahead else 0

    def schedule(self, steps: int) -> tuple[float, float]:
        """PPO's learning rate and entropy coefficient after this many steps."""
        done = (steps - self.value_steps) / (self.steps - self.value_steps)
        first, last = self.learning_rate, self.final_learning_rate
        entropy = (1 - done) * self.entropy + done * self.final_entropy
        return (1 - done) * first + done * last, entropy

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, about: ValidationInfo) -> Any:
        if isinstance(value, bool):
            raise CardclashError(f"training setting {about.field_name} cannot be true or false")
        if about.field_name in LISTS and isinstance(value, int | str):
            return str(value).replace(",", " ").split()
        return value

    @field_validator("baselines")
    @classmethod
    def _without_code(cls, specs: list[str]) -> list[str]:
        for spec in specs:
            if AgentSpec.parse(spec).runs_code:
                raise CardclashError(
                    f"the baseline {spec!r} is code, and settings are stored, which code never is. "
                    "Train against it with --opponent"
                )
        return specs

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.latest_share + self.baseline_share > 1 + 1e-9:
            raise CardclashError("latest_share and baseline_share must add up to at most 1")
        if self.rollout * self.num_envs % self.batch_size == 1:
            raise CardclashError(
                "rollout × num_envs would leave a last batch of one sample: change batch_size"
            )
        return self


def _lower_case(table: dict[str, Any], path: Path) -> dict[str, Any]:
    lowered = {
        name.lower(): _lower_case(value, path) if isinstance(value, dict) else value
        for name, value in table.items()
    }
    if len(lowered) < len(table):
        raise CardclashError(f"{path} gives a name twice, in different letter case")
    return lowered


def read_config(path: Path, game: Game, overrides: Mapping[str, Any] = {}) -> dict[str, Any]:
    """A TOML file's settings: those at the top, then the game's table, then `overrides`."""
    content = _lower_case(read_toml(path), path)
    for key in content.keys() & {"format", "format_version"}:
        check_format(path, parse_whole(content.pop(key), key, Place(path), 1, 10**9), CONFIG_FORMAT)
    tables = {name: content.pop(name) for name in list(content) if isinstance(content[name], dict)}
    try:
        by_game = {find_game(name).name: table for name, table in tables.items()}
        chosen: dict[str, Any] = content | by_game.get(game.name, {})
        teacher = settings_for(game, chosen).teacher
        if "teacher" in chosen.keys() - overrides.keys() and AgentSpec.parse(teacher).runs_code:
            raise CardclashError(
                f"its teacher {teacher!r} is code, and a stored file never runs code. If you trust "
                "it, give it with --set teacher="
            )
    except CardclashError as error:
        raise CardclashError(f"{path}: {error}") from None
    return chosen | dict(overrides)


def overridden(defaults: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """A share of the league that is asked for takes its room from the other one's default."""
    asked = {**defaults, **overrides}
    for given, other in permutations(("latest_share", "baseline_share")):
        if given in overrides and other not in overrides:
            share = getattr(validate(Settings, {given: asked[given], other: 0}, WHAT), given)
            asked[other] = min(asked.get(other, getattr(Settings(), other)), round(1 - share, 9))
    return asked


def settings_for(game: Game, overrides: Mapping[str, Any]) -> Settings:
    """The general defaults, then the game's own, then `overrides`; all checked."""
    settings = validate(Settings, overridden(game.training, overrides), WHAT)
    if "steps" in overrides and "imitation_steps" not in overrides:
        shortened = min(settings.imitation_steps, WARM_STEPS_A_STEP * settings.steps)
        settings = settings.model_copy(update={"imitation_steps": shortened})
    if settings.network == "cards" and game.wiring is None:
        raise CardclashError(f"{game.name} declares no wiring, so it trains only with network=mlp")
    if settings.play_outs and find_heuristic(game) is None:
        raise CardclashError(f"{game.name} has no heuristic, so play_outs must be 0")
    if settings.varied_share and "card_seeds" not in game.options.model_fields:
        raise CardclashError(f"{game.name} has no option card_seeds, so varied_share must be 0")
    return settings
