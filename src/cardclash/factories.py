"""The functions that make environments. Further keywords are the game's options."""

import re
from typing import TYPE_CHECKING, Any

from gymnasium.vector import AutoresetMode

from .agents import load_agent
from .envs.adapters.aec import CardclashEnv
from .envs.adapters.single import SingleAgentEnv
from .envs.adapters.vector import GymnasiumVectorEnv
from .envs.contract import Game
from .envs.cuda.device import open_device
from .envs.engine.batch import BaseBatch, Batch
from .envs.engine.history import history_size
from .envs.engine.information_state import games_for
from .envs.engine.positions import read_position
from .envs.engine.setup import Setup
from .envs.engine.view import View, checked_view
from .envs.errors import require_extra, true_or_false, unknown, whole_number
from .envs.registry import set_up

if TYPE_CHECKING:
    from .envs.adapters.sb3 import SB3VecEnv

AnyGame = str | Game | Setup


def make(
    game: AnyGame,
    *,
    render_mode: str | None = None,
    render_seat: int | str | None = None,
    max_cycles: int | None = None,
    history: int = 0,
    **options: Any,
) -> CardclashEnv:
    """Make one game in which you play every seat.

    Args:
        game: An id such as `"combat"`, a `Game`, or another env's `setup`.
        render_mode: `"ansi"` for text, `"human"` to print it, or `"rgb_array"` for a picture.
        render_seat: Whose side is rendered, or `"all"`. By default it is the acting seat's.
        max_cycles: PettingZoo's limit: cut the game short after this many actions for each seat.
        history: Add this many of the last events that a seat saw to its observations and views.
        **options: The game's options, which `cardclash games ID` lists.

    Returns:
        A PettingZoo `AECEnv`, not wrapped.

    Example:
        >>> env = cardclash.make("combat", hand_size=3)
        >>> env.reset(seed=0)
        >>> env.agent_selection
        'player_0'
    """
    setup = set_up(game, **options)
    if max_cycles is not None:
        steps = whole_number("max_cycles", max_cycles, 1) * setup.players
        setup = setup.with_options(max_steps=min(steps, setup.options.max_steps))
    return CardclashEnv(setup, render_mode, render_seat, history_size(history))


def view_of(game: AnyGame, position: Any, **options: Any) -> View:
    """Make the view of a written position, so that any agent can play it.

    Args:
        game: An id such as `"combat"`, a `Game`, or an env's `setup`.
        position: What `view.position()` gives, or the same from your own copy of the game. The
            game's page has its format.
        **options: The game's options.

    Returns:
        A `View` with the same observation and mask as in a real game.

    Raises:
        CardclashError: If a field is missing or cannot be so. The message names it.

    Example:
        >>> hand = ["Strike", "Strike", "Block", "Dodge", "Run"]
        >>> position = {"format_version": 1, "seat": 1, "round": 1, "hits": [0, 0]}
        >>> position |= {"hand": hand, "moves": ["strike"]}
        >>> cardclash.view_of("combat", position).legal_actions
        ['block', 'dodge', 'run']
    """
    setup = set_up(game, **options)
    return checked_view(setup, *read_position(setup, position), "position")


def make_batch(
    game: AnyGame,
    num_envs: int,
    seed: int | None = None,
    *,
    device: str = "cpu",
    auto_reset: bool = True,
    history: int = 0,
    **options: Any,
) -> BaseBatch[View]:
    """Make many games in arrays, in which you play every seat. This is the fastest path.

    Args:
        game: An id such as `"combat"`, a `Game`, or another env's `setup`.
        num_envs: The number of games.
        seed: Decides all the games that the batch will deal. None takes a fresh one.
        device: `"cpu"`, or `"cuda"` for torch tensors that stay on the GPU.
        auto_reset: Whether a finished game restarts in the same step, or stands until `reset`.
        history: Keep this many of the last events that each seat saw, for `turn.history` and views.
        **options: The game's options, which `cardclash games ID` lists.

    Returns:
        The batch. Call its `reset` first.

    Example:
        >>> batch = cardclash.make_batch("combat", 4096, seed=0)
        >>> turn = batch.reset()
        >>> batch.step(batch.sample_actions()).rewards.shape
        (4096, 2)
    """
    setup, auto_reset = set_up(game, **options), true_or_false("auto_reset", auto_reset)
    history = history_size(history)
    if str(device) == "cpu":
        return Batch(games_for([], setup, num_envs, history=history), View.of, seed, auto_reset)
    if not re.fullmatch(r"cuda(:\d+)?", str(device)):
        raise unknown("device", device, ["cpu", "cuda", "cuda:N"])
    gpu = open_device(str(device))
    from .envs.cuda.batch import CudaBatch

    return CudaBatch(setup, num_envs, seed, auto_reset, gpu, history)


def make_single(
    game: AnyGame,
    opponent: Any = "random",
    *,
    seat: int | str | None = None,
    on_illegal: str = "lose",
    history: int = 0,
    render_mode: str | None = None,
    render_seat: int | str | None = None,
    **options: Any,
) -> SingleAgentEnv:
    """Make one game in which you play one seat, against an opponent in each of the others.

    Args:
        game: An id such as `"combat"`, a `Game`, or another env's `setup`.
        opponent: Who plays the other seats: anything that `load_agent` takes, such as a name, a
            list, a mapping to weights or a `League`.
        seat: The learner's seat. By default it is drawn for each game, and given in `info["seat"]`.
        on_illegal: What an illegal action does: `"lose"` the game, play a `"random"` legal move in
            its place, or `"raise"`.
        history: Keep this many of the last events that the learner saw. An observation is then a
            dict of `observation`, `history` and `history_length`.
        render_mode: `"ansi"` for text, `"human"` to print it, or `"rgb_array"` for a picture.
        render_seat: Whose side is rendered, or `"all"`. By default it is the learner's.
        **options: The game's options, which `cardclash games ID` lists.

    Returns:
        A `gymnasium.Env` with `action_masks()`.

    Example:
        >>> env = cardclash.make_single("combat", opponent="champion", seat=1)
        >>> env.reset(seed=0)[1]["seat"]
        1
    """
    return SingleAgentEnv(
        set_up(game, **options),
        opponent,
        load_agent=load_agent,
        seat=seat,
        on_illegal=on_illegal,
        history=history,
        render_mode=render_mode,
        render_seat=render_seat,
    )


# `gymnasium.make` reads this to learn which modes it can wrap, as for "rgb_array_list".
vars(make_single)["metadata"] = SingleAgentEnv.metadata


def make_vector(
    game: AnyGame,
    num_envs: int,
    opponent: Any = "random",
    seed: int | None = None,
    *,
    seat: int | str | None = None,
    on_illegal: str = "lose",
    history: int = 0,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    max_episode_steps: int | None = None,
    render_mode: str | None = None,
    render_seat: int | str | None = None,
    **options: Any,
) -> GymnasiumVectorEnv:
    """Make many games like `make_single`'s, batched natively. `gymnasium.make_vec` calls this.

    Args:
        game: An id such as `"combat"`, a `Game`, or another env's `setup`.
        num_envs: The number of games.
        opponent: Who plays the other seats: anything that `load_agent` takes, such as a name, a
            list, a mapping to weights or a `League`.
        seed: Decides the games and the opponent's draws, unless `reset` is given another.
        seat: The learner's seat. By default it is drawn for each game, and given in `info["seat"]`.
        on_illegal: What an illegal action does: `"lose"` the game, play a `"random"` legal move in
            its place, or `"raise"`.
        history: Keep this many of the last events that the learner saw. An observation is then a
            dict of `observation`, `history` and `history_length`.
        autoreset_mode: When finished games restart, as in Gymnasium.
        max_episode_steps: Truncate a game after this many of the learner's steps.
        render_mode: `"ansi"` for text, `"human"` to print it, or `"rgb_array"` for a picture.
        render_seat: Whose side is rendered, or `"all"`. By default it is the learner's.
        **options: The game's options, which `cardclash games ID` lists.

    Returns:
        A `gymnasium.vector.VectorEnv` with `action_masks()`.

    Example:
        >>> env = cardclash.make_vector("combat", 64, seed=0)
        >>> len(env.reset()[0])
        64
    """
    return GymnasiumVectorEnv(
        set_up(game, **options),
        num_envs,
        opponent,
        seed=seed,
        load_agent=load_agent,
        seat=seat,
        on_illegal=on_illegal,
        history=history,
        render_mode=render_mode,
        render_seat=render_seat,
        autoreset_mode=autoreset_mode,
        max_episode_steps=max_episode_steps,
    )


def make_sb3_vec(
    game: AnyGame,
    num_envs: int,
    opponent: Any = "random",
    seed: int | None = None,
    *,
    seat: int | str | None = None,
    on_illegal: str = "lose",
    history: int = 0,
    render_mode: str | None = None,
    render_seat: int | str | None = None,
    **options: Any,
) -> "SB3VecEnv":
    """Make many games like `make_single`'s for Stable-Baselines3. It needs the `train` extra.

    Args:
        game: An id such as `"combat"`, a `Game`, or another env's `setup`.
        num_envs: The number of games.
        opponent: Who plays the other seats: anything that `load_agent` takes, such as a name, a
            list, a mapping to weights or a `League`.
        seed: Decides the games and the opponent's draws.
        seat: The learner's seat. By default it is drawn for each game, and given in `info["seat"]`.
        on_illegal: What an illegal action does: `"lose"` the game, play a `"random"` legal move in
            its place, or `"raise"`.
        history: Keep this many of the last events that the learner saw. An observation is then a
            dict of `observation`, `history` and `history_length`.
        render_mode: `"ansi"` for text, `"human"` to print it, or `"rgb_array"` for a picture.
        render_seat: Whose side is rendered, or `"all"`. By default it is the learner's.
        **options: The game's options, which `cardclash games ID` lists.

    Returns:
        A natively batched `VecEnv` with `action_masks()`.

    Example:
        >>> env = cardclash.make_sb3_vec("combat", 64, opponent="heuristic", seed=0)
        >>> len(env.reset())
        64
    """
    require_extra("train", "make_sb3_vec", "stable_baselines3")
    from .envs.adapters.sb3 import SB3VecEnv

    return SB3VecEnv(
        set_up(game, **options),
        num_envs,
        opponent,
        seed,
        load_agent=load_agent,
        seat=seat,
        on_illegal=on_illegal,
        history=history,
        render_mode=render_mode,
        render_seat=render_seat,
    )
