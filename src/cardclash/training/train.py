"""Starting or resuming a run. All that a user can get wrong is checked before torch is loaded."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ..envs.contract import Game
from ..envs.errors import require_extra, whole_number
from ..envs.registry import find_game
from .rollout.buffer import Transitions
from .run.folder import RUN_FILE, Run, is_published, locked
from .run.memory import check_training_memory, explaining_lack_of_memory
from .run.request import OwnCode, Request
from .settings import Settings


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
    opponents: Sequence[Any] | Mapping[str, Any] = (),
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
    seed = None if seed is None else whole_number("seed", seed, 0)
    command = command or f"cardclash.train({game.name!r}, {str(out)!r}, {steps=}, {seed=})"
    own = OwnCode(policy, policy_kwargs, callback, shape_rewards)
    overrides = own.suiting(dict(settings or {}) | ({} if steps is None else {"steps": steps}))
    request = Request(game, folder, resume, seed, opponents, init, overrides, options, own)

    def record() -> bytes | None:
        return (folder / RUN_FILE).read_bytes() if (folder / RUN_FILE).is_file() else None

    planned_from = record()
    setup, run, baselines = request.plan()
    if run.steps < run.settings["steps"]:
        check_training_memory(setup, Settings(**run.settings))
    require_training()
    from .cores import single_threaded_torch
    from .learner import check_device, check_policy
    from .trainer import Trainer

    check_device(device)
    check_policy(policy)
    with locked(folder), single_threaded_torch(), explaining_lack_of_memory():
        if record() != planned_from:  # Another process used the folder while torch was loading.
            setup, run, baselines = request.plan()
        if run.steps < run.settings["steps"]:
            run.commands.append(command)
            trainer = Trainer(request, setup, run, baselines, device)
            trainer.saves.mend()
            run.write(folder)
            trainer.train(progress or (lambda steps, run: None))
        elif not is_published(run, folder):
            run = Run.read(folder)  # Settings that train nothing are not recorded.
            Trainer(request, setup, run, baselines, device).saves.mend()
    return run
