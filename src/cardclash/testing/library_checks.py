"""The test suites of the libraries that the adapters serve."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial

from gymnasium.utils.env_checker import check_env

from ..envs.engine.setup import Setup
from ..factories import make, make_single


@contextmanager
def _quietly() -> Iterator[None]:
    """They print renders, and warn about matters of taste such as observations that are dicts."""
    with warnings.catch_warnings(), redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        yield


def check_pettingzoo(setup: Setup) -> None:
    """PettingZoo's api, seed and render tests."""
    with _quietly():
        from pettingzoo.test import api_test, render_test, seed_test

        api_test(make(setup), num_cycles=1000)
        seed_test(partial(make, setup))
        render_test(partial(make, setup))


def check_gymnasium(setup: Setup) -> None:
    """Gymnasium's `check_env`."""
    with _quietly():
        check_env(make_single(setup, render_mode="ansi"))


def check_sb3(setup: Setup) -> None:
    """Stable-Baselines3's `check_env`."""
    from stable_baselines3.common.env_checker import check_env as check_sb3_env

    with _quietly():
        check_sb3_env(make_single(setup))
