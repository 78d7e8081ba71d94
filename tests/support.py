"""Helpers for the tests."""

import io
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import cardclash
from cardclash.agents.checkpoint import Checkpoint
from cardclash.agents.networks import MLP
from cardclash.cli import main
from cardclash.envs.registry import set_up

ROOT = Path(__file__).parent.parent


def assert_mean(samples, expected, expected_error=0.0):
    """The mean is within four standard errors of a known value that has its own error."""
    samples = np.asarray(samples, np.float64)
    error = np.hypot(samples.std() / np.sqrt(samples.size), expected_error)
    assert abs(samples.mean() - expected) <= 4 * error + 1e-12, (samples.mean(), expected, error)


def score(game, first, second, games, seed=0, **options):
    """`first`'s score over both seats of a two-player game, a draw counting half."""
    total = 0.0
    for seat in range(2):
        batch = cardclash.make_batch(game, games // 2, seed=seed, auto_reset=False, **options)
        agents = [cardclash.load_agent(spec, batch.setup, seed) for spec in (first, second)]
        turn = batch.reset()
        while not turn.out.all():
            view = batch.view()
            turn = batch.step(np.where(turn.player == seat, *(each.act(view) for each in agents)))
            total += turn.rewards[:, seat].sum(dtype=float)
    return (total / games + 1) / 2


def run_command(*words):
    """A `cardclash` command in this process: its exit code, output and errors."""
    out, errors = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(errors), pytest.raises(SystemExit) as stopped:
        main(arguments=[str(word) for word in words])
    return stopped.value.code, out.getvalue(), errors.getvalue()


def run_python(*words, **environment):
    """A fresh interpreter, which must succeed. Returns what it printed."""
    done = subprocess.run(
        [sys.executable, *map(str, words)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=900,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def write_checkpoint(path, game="combat", seed=0, **options):
    """An untrained network."""
    setup, generator = set_up(game, **options), np.random.default_rng(seed)
    sizes = [setup.layout.size, 16, len(setup.action_names)]
    layers = [
        (generator.normal(0, 0.3, (n, m)).astype(np.float32), np.zeros(n, np.float32))
        for m, n in pairwise(sizes)
    ]
    Checkpoint(game, 0, setup.options_json, MLP(layers, "tanh")).write(path)
    return path
