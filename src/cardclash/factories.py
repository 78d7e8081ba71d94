"""The functions that make environments. Further keywords are the game's options."""

import re
from typing import TYPE_CHECKING, Any

from gymnasium.vector import AutoresetMode

from .agents import load_agent
from .envs.adapters.aec import CardclashEnv
from .envs.adapters.batch import BaseBatch, Batch
from .envs.adapters.single import SingleAgentEnv
from .envs.adapters.vector import GymnasiumVectorEnv
from .envs.contract import Game
from .envs.cuda.device import open_device
from .envs.engine.setup import Setup
from .envs.errors import require_extra, unknown
from .envs.registry import set_up

if TYPE_CHECKING:
    from .envs.adapters.sb3 import SB3VecEnv

AnyGame = str | Game | Setup


def make(
    game: AnyGame,
    *,
    render_mode: str | None = None,
    render_seat: int | str | None = None,
    **options: Any,
) -> CardclashEnv:
    """A PettingZoo AEC environment."""
    return CardclashEnv(set_up(game, **options), render_mode, render_seat)


def make_batch(
    game: AnyGame,
    num_envs: int,
    seed: int | None = None,
    *,
    device: str = "cpu",
    auto_reset: bool = True,
    **options: Any,
) -> BaseBatch:
    """Many games at once, with every seat played by the caller."""
    setup = set_up(game, **options)
    if str(device) == "cpu":
        return Batch(setup, num_envs, seed, auto_reset)
    if not re.fullmatch(r"cuda(:\d+)?", str(device)):
        raise unknown("device", device, ["cpu", "cuda", "cuda:N"])
    gpu = open_device(str(device))
    from .envs.cuda.batch import CudaBatch

    return CudaBatch(setup, num_envs, seed, auto_reset, gpu)


def make_single(
    game: AnyGame,
    opponent: Any = "random",
    *,
    seat: int | str | None = None,
    on_illegal: str = "lose",
    render_mode: str | None = None,
    render_seat: int | str | None = None,
    **options: Any,
) -> SingleAgentEnv:
    """A Gymnasium environment, with `opponent` in every seat but the learner's."""
    setup = set_up(game, **options)
    agent = load_agent(opponent, setup)
    return SingleAgentEnv(setup, agent, seat, on_illegal, render_mode, render_seat)


def make_vector(
    game: AnyGame,
    num_envs: int,
    opponent: Any = "random",
    *,
    seat: int | str | None = None,
    on_illegal: str = "lose",
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    render_mode: str | None = None,
    render_seat: int | str | None = None,
    **options: Any,
) -> GymnasiumVectorEnv:
    """A natively batched Gymnasium vector environment, as `gymnasium.make_vec` gives."""
    setup = set_up(game, **options)
    agent = load_agent(opponent, setup)
    return GymnasiumVectorEnv(
        setup, num_envs, agent, seat, on_illegal, autoreset_mode, render_mode, render_seat
    )


def make_sb3_vec(
    game: AnyGame,
    num_envs: int,
    opponent: Any = "random",
    seed: int | None = None,
    *,
    seat: int | str | None = None,
    on_illegal: str = "lose",
    render_mode: str | None = None,
    render_seat: int | str | None = None,
    **options: Any,
) -> "SB3VecEnv":
    """A natively batched Stable-Baselines3 VecEnv."""
    require_extra("train", "make_sb3_vec", "stable_baselines3")
    from .envs.adapters.sb3 import SB3VecEnv

    setup = set_up(game, **options)
    agent = load_agent(opponent, setup)
    return SB3VecEnv(setup, num_envs, agent, seed, seat, on_illegal, render_mode, render_seat)
