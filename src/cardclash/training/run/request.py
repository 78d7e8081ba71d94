"""From what a caller asks for to the run that is trained: a new one, or the recorded one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...agents import Agent, load_agent
from ...agents.checkpoint import Checkpoint, sha256_of
from ...agents.league import usual_baselines
from ...agents.loading import name_of
from ...agents.network import read_networks
from ...agents.sb3.archive import is_sb3_zip
from ...agents.shipped import FILE_NAME
from ...agents.spec import AgentSpec
from ...arena.entries import load_entries
from ...envs.contract import Game
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError, note
from ...envs.registry import find_game, set_up
from ..settings import Settings, overridden, settings_for
from .folder import RUN_FILE, Run, check_unused, without_modifier

#: The saved weights, optimiser and scores fit only these as they were.
FIXED_SETTINGS = (
    "network",
    "hidden",
    "card_width",
    "pair_width",
    "activation",
    "value_hidden",
    "value_width",
    "optimizer",
    "baselines",
)


@dataclass(frozen=True)
class OwnCode:
    """What a user may bring to a run. The run records its names, and never loads it."""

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

    def suiting(self, overrides: dict[str, Any]) -> dict[str, Any]:
        """The settings that were asked for, with those that this code needs."""
        needed: dict[str, Any] = {"lookahead": 0} if self.shape_rewards else {}
        if self.has_policy:
            needed |= {"network": "mlp", "pair_width": 0}
        for name, value in needed.items():
            if overrides.get(name, value) != value:
                cause = "shape_rewards" if name == "lookahead" else "a policy of your own"
                raise CardclashError(f"{cause} needs the setting {name}={value}")
        return overrides | needed

    def names(self) -> dict[str, str]:
        """By argument, for what must stay the same when the run is resumed."""
        given = {"policy": self.policy, "shape_rewards": self.shape_rewards}
        names = {key: name_of(each) for key, each in given.items() if each is not None}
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


@dataclass(frozen=True)
class Request:
    """The arguments of `train`. Only these may name code to run, and never the record."""

    game: Game
    folder: Path
    resume: bool
    seed: int | None
    opponents: Sequence[Any] | Mapping[str, Any]
    init: str | Path | None
    overrides: dict[str, Any]
    options: dict[str, Any]
    own: OwnCode

    def plan(self) -> tuple[Setup, Run, dict[str, Agent]]:
        """The game, the run's record, and its baselines by name."""
        resuming = self.resume and (self.folder / RUN_FILE).exists()
        setup, run = self._resumed() if resuming else self._new()
        run.payoff_range = setup.payoff_range
        entries = load_entries(self.opponents, setup)
        named = [entry.spec for entry in entries]
        if not resuming:
            run.opponents, teacher = named, run.settings["teacher"]
            if run.settings["imitation_steps"] and not (run.init or teacher in named):
                load_agent(teacher, setup)
        elif named:
            _require_same("the opponents", named, run.opponents)
        if resuming and "shipped" not in run.model_fields_set:  # There was only version 0 then.
            run.shipped = {name: f"{name}-v0" for name in _shipped(run, setup)}
        today = _shipped(run, setup)
        # A substitute without a network could take neither a suffix nor the place of `init`.
        if "champion" in today and not AgentSpec("champion").weights(setup):
            del today["champion"]
        run.shipped = today | run.shipped
        for name, meant in today.items():
            then = AgentSpec.parse(run.shipped[name])
            if FILE_NAME.fullmatch(then.name) and not then.is_built_in(setup):
                note(f"{then.name} is no longer shipped, so this run's {name} is now {meant}")
                run.shipped[name] = meant
        if resuming:
            _refuse_stored_code(run, {*named, self.overrides.get("teacher")})
        baselines = {}
        specs = run.opponents or run.settings["baselines"] or usual_baselines(setup.game)
        for entry in entries or load_entries(specs, setup):
            meant = run.as_meant(entry.spec) if entry.version else entry.spec
            baselines[entry.name] = entry.agent if meant == entry.spec else load_agent(meant, setup)
        return setup, run, baselines

    def _new(self) -> tuple[Setup, Run]:
        check_unused(self.folder)
        game, setup = self.game, set_up(self.game, **self.options)
        settings, origin = self._start(setup)
        if "baselines" not in self.overrides:
            # A run from nothing does not meet its recipe's start, which a variant may also lack.
            start = None if origin else game.training.get("init")
            usable = (name for name in settings.baselines if name != start)
            kept = [name for name in usable if AgentSpec.parse(name).is_built_in(setup)]
            settings = settings.model_copy(update={"baselines": kept})
        wiring = game.wiring(setup.layout.positions()) if game.wiring else None
        if settings.pair_width and not (wiring and wiring.pairs is not None):
            raise CardclashError(f"{game.name} wires no pairs of cards, so pair_width must be 0")
        return setup, Run(
            game=game.name,
            game_version=game.version,
            options=setup.options_json,
            seed=self.seed or 0,
            settings=settings.model_dump(),
            opponents=[],
            init=origin,
            own_code=self.own.names(),
        )

    def _start(self, setup: Setup) -> tuple[Settings, dict[str, Any] | None]:
        """The settings, and what the run records of the networks that it starts from."""
        if self.init is not None or self.overrides.get("init"):
            return self._from_init(setup, str(self.init or self.overrides["init"]), {})
        settings = settings_for(self.game, self.overrides)
        if settings.init and not settings.imitation_steps:
            try:
                return self._from_init(setup, settings.init, self.game.training)
            except CardclashError:
                note(f"{settings.init} does not fit these settings, so the run starts from nothing")
        return settings.model_copy(update={"init": ""}), None

    def _from_init(
        self, setup: Setup, spec: str, recipe: Mapping[str, Any]
    ) -> tuple[Settings, dict[str, Any]]:
        """The run takes its networks' shapes, unless the `recipe` or the caller widens them."""
        if self.own.has_policy:
            raise CardclashError("init gives the network its shape, so it cannot go with a policy")
        network, value_network = read_networks(path := initial_weights(spec, setup), setup)
        shape = network.settings | (value_network.settings if value_network else {})
        taken = {name: recipe.get(name, value) for name, value in shape.items()}
        taken |= {"value_share": 0} if value_network else {}
        asked = settings_for(self.game, taken | self.overrides | {"init": spec})
        widens = ["value_hidden", "value_width", *["hidden"] * (shape["network"] == "cards")]
        for name, value in shape.items():
            wanted = getattr(asked, name)
            if wanted != value and not (name in widens and _is_wider(wanted, value)):
                raise CardclashError(f"--init fixes the network's shape: {shape}")
        if value_network and not (
            asked.lookahead or asked.value_after or "value_after" in self.overrides
        ):
            note(f"the run drops the value network of {spec}; --set lookahead=8 would train it on")
        origin: dict[str, Any] = {"spec": spec, "sha256": sha256_of(path), "training": None}
        if not is_sb3_zip(path):
            checkpoint = Checkpoint.read(path)
            origin |= {"training": checkpoint.training, "options": checkpoint.options}
        return asked, origin

    def _resumed(self) -> tuple[Setup, Run]:
        run = Run.read(self.folder)
        if self.init is not None and str(self.init) != (run.init or {}).get("spec"):
            raise CardclashError("--init cannot change on --resume; drop it")
        self.own.require_as_recorded(run.own_code)
        _require_same("seed", run.seed if self.seed is None else self.seed, run.seed)
        setup = recorded_setup(run, self.game, self.options)
        recorded = recorded_setup(run, self.game, {}).options_json
        for name in self.options:
            _require_same(name, setup.options_json[name], recorded[name])
        settings = settings_for(self.game, overridden(run.settings, self.overrides)).model_dump()
        first_stage = Settings(**run.settings).value_steps
        if run.steps > first_stage and "value_share" not in self.overrides:  # PPO goes on.
            settings["value_share"] = min(first_stage / settings["steps"], 1)
        for name in FIXED_SETTINGS:
            _require_same(name, settings[name], run.settings[name])
        if bool(settings["lookahead"]) != bool(run.settings["lookahead"]):
            _require_same("lookahead", settings["lookahead"], run.settings["lookahead"])
        run.settings = settings
        return setup, run


def _is_wider(wanted: int | list[int], had: int | list[int]) -> bool:
    return np.shape(wanted) == np.shape(had) and bool(np.greater_equal(wanted, had).all())


def initial_weights(spec: str, setup: Setup) -> Path:
    """The file that `--init` names. Only weights are read from it."""
    if path := AgentSpec.parse(spec).resolve(setup, needs_network=True).weights(setup):
        return path
    raise CardclashError(
        f"--init takes a shipped level, a checkpoint, a run folder or a zip; {spec!r} is none"
    )


def recorded_setup(run: Run, game: Game, changes: dict[str, Any]) -> Setup:
    """The version of `game` and the options that a run was started with, except for `changes`."""
    _require_same("the game", game.name, run.game)
    if game.id != f"{run.game}-v{run.game_version}":
        game = find_game(f"{run.game}-v{run.game_version}")
    try:
        recorded = set_up(game, **run.options)
    except CardclashError as error:
        raise CardclashError(f"the options in {RUN_FILE} cannot be used: {error}") from error
    return set_up(game, **(run.options | changes)) if changes else recorded


def _require_same(name: str, asked: Any, recorded: Any) -> None:
    if asked != recorded:
        shown = f"{name} {recorded}" if len(str(recorded)) < 60 else f"other {name}"
        raise CardclashError(
            f"this run was started with {shown}, which cannot change on --resume; "
            "keep that, or start a new run with another --out"
        )


def _shipped(run: Run, setup: Setup) -> dict[str, str]:
    """What the run's bare names of shipped agents, such as `champion`, mean today."""
    specs = [*run.opponents, *run.settings["baselines"], run.settings["teacher"]]
    specs += [run.init["spec"]] if run.init else []
    today = {
        name: str(AgentSpec.parse(name).resolve(setup)) for name in map(without_modifier, specs)
    }
    return {name: meant for name, meant in today.items() if meant != name}


def _refuse_stored_code(run: Run, named: set[str | None]) -> None:
    """Raise if going on would run code that the record names, and the caller did not."""
    needed = dict.fromkeys(run.opponents, "each of its opponents again, with --opponent")
    if run.settings["imitation_steps"] and not (run.init or run.pool):
        needed[run.settings["teacher"]] = "it again, with --set teacher="
    for recorded, advice in needed.items():
        for spec in (recorded, run.as_meant(recorded)):
            if spec not in named and AgentSpec.parse(spec).runs_code:
                raise CardclashError(
                    f"{RUN_FILE} names the code {spec!r}, and a stored file never runs code. "
                    f"If you trust it, give {advice}"
                )
