"""Refusing training settings that do not fit in memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from ...envs.engine.games import available_memory, bytes_per_game
from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError
from ..settings import Settings

FLOAT_BYTES = 4
#: Beside its observation and mask, a sample has an action, a reward, a value and so on.
SAMPLE_EXTRAS = 8
#: A weight, its gradient, Adam's two moments, and NumPy's copy.
WEIGHT_COPIES = 5


def _needs(setup: Setup, settings: Settings) -> dict[str, int]:
    """The bytes that training needs at the least, by the settings that decide them."""
    inputs, actions = setup.layout.size, len(setup.action_names)
    samples = settings.rollout * settings.num_envs
    if settings.network == "mlp":  # The actor and the critic each have the hidden layers.
        weights = 2 * sum(a * b for a, b in pairwise([inputs, *settings.hidden]))
        outputs = 2 * sum(settings.hidden)
    else:  # At least one action is legal, and so is scored.
        weights = sum(a * b for a, b in pairwise(settings.hidden))
        outputs = sum(settings.hidden) + 3 * (settings.card_width + settings.pair_width)
    # The buffer is copied once, as it is laid out for the gradient steps.
    buffer = samples * (inputs + actions + SAMPLE_EXTRAS + max(inputs, actions))
    if settings.lookahead:  # Every seat's positions are kept too, with room to spare.
        buffer += samples * 2 * setup.players * inputs
    batch = min(settings.batch_size, samples) * (inputs + 4 * actions + outputs)
    return {
        "num_envs or rollout": FLOAT_BYTES * buffer + settings.num_envs * bytes_per_game(setup),
        "batch_size or hidden": FLOAT_BYTES * batch,
        "hidden": FLOAT_BYTES * WEIGHT_COPIES * weights,
    }


def check_training_memory(setup: Setup, settings: Settings, runs: int = 1) -> None:
    """Raise before the system would kill `runs` such runs, side by side, for their memory."""
    needs, available = _needs(setup, settings), available_memory()
    needed = runs * sum(needs.values())
    if needed > available:
        side_by_side = f" for {runs} seeds at once" if runs > 1 else ""
        raise CardclashError(
            f"these settings need at least {needed / 2**30:,.1f} GiB of memory{side_by_side}, but "
            f"{available / 2**30:,.1f} GiB is free: lower {max(needs, key=needs.__getitem__)}"
        )


@contextmanager
def explaining_lack_of_memory() -> Iterator[None]:
    """For what the estimate cannot see, such as a GPU's memory or a limit on the process."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # On a CPU, torch raises a plain RuntimeError.
        signs = ("DefaultCPUAllocator", "out of memory", "bad_alloc")
        if isinstance(error, RuntimeError) and not any(sign in str(error) for sign in signs):
            raise
        raise CardclashError(
            "training ran out of memory: lower num_envs, rollout, batch_size or hidden"
        ) from error
