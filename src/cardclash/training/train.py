"""Starting or resuming a run. All that a user can get wrong is checked before torch is loaded."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..agents import load_agent
from ..agents.league import usual_baselines
from ..agents.loading import pinned
from ..agents.shipped import MANNER
from ..arena.entries import Entry, load_entries
from ..envs.contract import Game
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError, note, require_extra, whole_number
from ..envs.registry import find_game, set_up
from .initial import initial_networks
from .rollout.buffer import Transitions
from .run.folder import FIXED_SETTINGS, RUN_FILE, Run, check_unused, is_published, locked
from .run.memory import check_training_room, explaining_lack_of_memory
from .run.own_code import OwnCode, refuse_stored_code
from .settings import Settings, overridden, settings_for

#: Specs or agents, or a mapping from names to those.
Opponents = Sequence[Any] | Mapping[str, Any]


def require_training(purpose: str = "training") -> None:
    """Raise unless the `train` extra is installed."""
    require_extra("train", purpose, "torch", "stable_baselines3", "sb3_contrib", "tensorboard")


def train(
    game: str | Game,
    out: str | Path,
    steps: int | None = None,
    seed: int | None = None,
    *,
    resume: bool = False,
    opponents: Opponents = (),
    init: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    device: str = "cpu",
    command: str | None = None,
    progress: Callable[[int, Run], None] | None = None,
    policy: Any = None,
    policy_kwargs: Mapping[str, Any] | None = None,
    callback: Any = None,
    shape_rewards: Callable[[Transitions], Any] | None = None,
    **options: Any,
) -> Run:
    """Train an agent with MaskablePPO, in self-play or against fixed opponents.

    This needs the `train` extra. Ctrl-C or SIGTERM saves the run and then raises
    `KeyboardInterrupt`.

    Args:
        game: A game's name or id, or a `Game`.
        out: The run folder, which must be new or empty, or with `resume` hold this run. Afterwards
            its path works as an agent wherever one is asked for.
        steps: The learner's decisions in all, rounded up to whole updates. The default depends on
            the game.
        seed: Decides the whole run. The default is 0.
        resume: Carry on from the last save in `out`, or start if it holds no run. Whatever is not
            given stays as it was, and more `steps` extend a finished run. Opponents and a teacher
            that are code of yours must be given again.
        opponents: Agents or their specs, or a mapping from names to those, to train against in
            place of the league.
        init: A shipped level, checkpoint, run folder or zip whose weights the run starts from.
        settings: Training settings by name, such as `{"entropy": 0.05}`. `docs/training.md`
            lists them.
        device: `"cpu"`; `"cuda"` or `"cuda:N"`, to play and learn on a GPU; or `"mps"`, to learn
            on Apple's.
        command: What the run and its checkpoints record as the command that made them.
        progress: Called around every PPO update, with the steps done and the `Run` as last saved.
        policy: Your own subclass of sb3-contrib's `MaskableActorCriticPolicy`. The folder then
            plays as the agent `sb3:FOLDER`, which runs the code in its `model.zip`.
        policy_kwargs: Arguments for the policy, such as your own `features_extractor_class`. The
            folder then plays in the same way.
        callback: A callback of Stable-Baselines3, or a list of them. One that returns False ends
            the run, which is saved and can be resumed.
        shape_rewards: A function from `Transitions` to the rewards to learn from. Scores stay the
            game's own. It turns `lookahead` off. To resume, give it and the policy again.
        **options: The game's options, such as `hand_size=2`.

    Returns:
        The record of the run. Its `best` is the save that the folder plays as.

    Example:
        >>> small = {"num_envs": 32, "score_games": 20}
        >>> run = cardclash.train("combat", "demo", 256, settings=small, hand_size=2)
        >>> cardclash.train("combat", "demo", 512, resume=True).steps
        512
        >>> agent = cardclash.load_agent("demo", "combat", hand_size=2)
    """
    game, folder = find_game(game), Path(out).expanduser()
    overrides = dict(settings or {}) | ({} if steps is None else {"steps": steps})
    seed = None if seed is None else whole_number("seed", seed, 0)
    command = command or f"cardclash.train({game.name!r}, {str(out)!r}, {steps=}, {seed=})"
    own = OwnCode(policy, policy_kwargs, callback, shape_rewards)
    overrides = _suiting(own, overrides, init)

    def plan() -> tuple[Setup, Run, list[Entry]]:
        if resume and (folder / RUN_FILE).exists():
            run = Run.read(folder)
            if init is not None and str(init) != (run.init or {}).get("spec"):
                raise CardclashError("--init cannot change on --resume; drop it")
            own.require_as_recorded(run.own_code)
            return _resumed(run, game, seed, opponents, overrides, options)
        check_unused(folder)
        return _fresh(game, seed or 0, opponents, init, overrides, options)

    def record() -> bytes | None:
        return (folder / RUN_FILE).read_bytes() if (folder / RUN_FILE).is_file() else None

    planned_from = record()
    setup, run, baselines = plan()
    if run.steps < run.settings["steps"]:
        check_training_room(setup, Settings(**run.settings))
    require_training()
    from .cores import single_threaded_torch
    from .learner import check_device, check_policy
    from .trainer import Trainer

    check_device(device)
    check_policy(policy)
    with locked(folder), single_threaded_torch(), explaining_lack_of_memory():
        if record() != planned_from:  # Another process used the folder while torch was loading.
            setup, run, baselines = plan()
        run.own_code = own.names()
        if run.steps < run.settings["steps"]:
            run.commands.append(command)
            trainer = Trainer(setup, run, folder, baselines, device, own)
            trainer.mend()
            run.write(folder)
            trainer.train(progress or (lambda steps, run: None))
        elif not is_published(run, folder):
            run = Run.read(folder)  # Settings that train nothing are not recorded.
            Trainer(setup, run, folder, baselines, device, own).mend()
    return run


def _suiting(own: OwnCode, overrides: dict[str, Any], init: Any) -> dict[str, Any]:
    """The settings that were asked for, with those that the user's code needs."""
    needed: dict[str, Any] = {"lookahead": 0} if own.shape_rewards else {}
    if own.has_policy:
        needed |= {"network": "mlp", "pair_width": 0}
        if init is not None:
            raise CardclashError("init gives the network its shape, so it cannot go with a policy")
    for name, value in needed.items():
        if overrides.get(name, value) != value:
            cause = "shape_rewards" if name == "lookahead" else "a policy of your own"
            raise CardclashError(f"{cause} needs the setting {name}={value}")
    return overrides | needed


def _baselines(setup: Setup, opponents: Opponents) -> list[Entry]:
    return load_entries(opponents or usual_baselines(setup.game), setup)


def _shipped(run: Run, setup: Setup) -> dict[str, str]:
    """What the run's bare names of shipped agents, such as `champion`, mean today."""
    specs = [*run.opponents, run.settings["teacher"], *([run.init["spec"]] if run.init else [])]
    names = [MANNER.sub("", spec) for spec in specs]
    return {name: meant for name in names if (meant := pinned(name, setup)) != name}


def _as_begun(entry: Entry, run: Run, setup: Setup) -> Entry:
    """The opponent in the version that the run began with, under the same name."""
    if not entry.version or run.as_meant(entry.spec) == entry.spec:
        return entry
    return replace(load_entries([run.as_meant(entry.spec)], setup)[0], name=entry.name)


def _fresh(
    game: Game,
    seed: int,
    opponents: Opponents,
    init: str | Path | None,
    overrides: dict[str, Any],
    options: dict[str, Any],
) -> tuple[Setup, Run, list[Entry]]:
    setup = set_up(game, **options)
    baselines, origin = _baselines(setup, opponents), None
    if init is not None:
        network, value_network, origin = initial_networks(str(init), setup)
        shape = network.settings | (value_network.settings if value_network else {})
        asked = settings_for(game, shape | overrides)
        if any(getattr(asked, name) != value for name, value in shape.items()):
            raise CardclashError(f"--init fixes the network's shape: {shape}")
        if value_network and not (asked.lookahead or asked.value_after):
            note(f"the run drops the value network of {init}; --set lookahead=8 would train it on")
        overrides = ({"value_share": 0} if value_network else {}) | overrides | shape
    settings = settings_for(game, overrides)
    if settings.pair_width and not (
        game.wiring and game.wiring(setup.layout.positions()).pairs is not None
    ):
        raise CardclashError(f"{game.name} wires no pairs of cards, so pair_width must be 0")
    if settings.imitation_steps and not origin:
        load_agent(settings.teacher, setup)
    run = Run(
        init=origin,
        game=game.name,
        game_version=game.version,
        options=setup.options_json,
        seed=seed,
        settings=settings.model_dump(),
        opponents=[entry.spec for entry in baselines] if opponents else [],
    )
    run.shipped = _shipped(run, setup)
    return setup, run, baselines


def require_same(name: str, asked: Any, recorded: Any) -> None:
    if asked != recorded:
        shown = f"{name} {recorded}" if len(str(recorded)) < 60 else f"other {name}"
        raise CardclashError(
            f"this run was started with {shown}, which cannot change on --resume; "
            "keep that, or start a new run with another --out"
        )


def recorded_setup(run: Run, game: Game, changes: dict[str, Any]) -> Setup:
    """The version of `game` and the options that a run was started with, except for `changes`."""
    require_same("the game", game.name, run.game)
    if game.id != f"{run.game}-v{run.game_version}":
        game = find_game(f"{run.game}-v{run.game_version}")
    try:
        recorded = set_up(game, **run.options)
    except CardclashError as error:
        raise CardclashError(f"the options in {RUN_FILE} cannot be used: {error}") from error
    return set_up(game, **(run.options | changes)) if changes else recorded


def _resumed(
    run: Run,
    game: Game,
    seed: int | None,
    opponents: Opponents,
    overrides: dict[str, Any],
    options: dict[str, Any],
) -> tuple[Setup, Run, list[Entry]]:
    require_same("seed", run.seed if seed is None else seed, run.seed)
    setup = recorded_setup(run, game, options)
    for name in options:
        require_same(name, setup.options_json[name], run.options.get(name))
    settings = settings_for(game, overridden(run.settings, overrides)).model_dump()
    first_stage = Settings(**run.settings).value_steps
    if run.steps > first_stage and "value_share" not in overrides:  # PPO has begun, and goes on.
        settings["value_share"] = min(first_stage / settings["steps"], 1)
    for name in FIXED_SETTINGS:
        require_same(name, settings[name], run.settings[name])
    if bool(settings["lookahead"]) != bool(run.settings["lookahead"]):
        require_same("lookahead", settings["lookahead"], run.settings["lookahead"])
    if "shipped" not in run.model_fields_set:  # It is from before there was more than version 0.
        run.shipped = {name: f"{name}-v0" for name in _shipped(run, setup)}
    run.settings = settings
    run.shipped = _shipped(run, setup) | run.shipped
    baselines = load_entries(opponents, setup)
    named = [entry.spec for entry in baselines]
    if opponents:
        require_same("the opponents", named, run.opponents)
    refuse_stored_code(run, named, overrides.get("teacher"), warm_start=not run.pool)
    baselines = baselines or _baselines(setup, run.opponents)
    return setup, run, [_as_begun(entry, run, setup) for entry in baselines]
