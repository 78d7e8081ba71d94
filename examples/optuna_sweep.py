"""Optuna looks for the settings that make Combat least exploitable in a short run.

It needs the `train` extra, and `pip install optuna`.

    python examples/optuna_sweep.py [TRIALS] [STEPS]
"""

import sys
import tempfile

import optuna

import cardclash

TRIALS = int(sys.argv[1]) if len(sys.argv) > 1 else 20
STEPS = int(sys.argv[2]) if len(sys.argv) > 2 else 400_000


def objective(trial: optuna.Trial) -> float:
    settings = {
        "learning_rate": trial.suggest_float("learning_rate", 1e-3, 3e-2, log=True),
        "entropy": trial.suggest_float("entropy", 1e-3, 1e-1, log=True),
        "gae_lambda": trial.suggest_float("gae_lambda", 0.3, 1),
        "save_every": STEPS // 4,
        "value_after": 0,
    }
    reported = set()

    def report(steps: int, run) -> None:
        if run.steps not in reported:
            reported.add(run.steps)
            trial.report(run.pool[-1].exploitability, run.steps)
            if trial.should_prune():
                raise optuna.TrialPruned

    with tempfile.TemporaryDirectory() as folder:
        run = cardclash.train("combat", folder, STEPS, settings=settings, progress=report)
    return run.best.exploitability


study = optuna.create_study(
    sampler=optuna.samplers.TPESampler(seed=0), pruner=optuna.pruners.MedianPruner(n_warmup_steps=1)
)
study.optimize(objective, n_trials=TRIALS)
print(f"The lowest exploitability was {study.best_value:.4f}, with {study.best_params}")
