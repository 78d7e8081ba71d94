"""The training that `against_release.py` measures."""

import tempfile
import time
from contextlib import suppress

from against_release import Measurement

GOAL = 0.01
#: Those of the release's settings that bear on speed and have changed since.
RELEASED_PODMOBS = {"card_width": 64, "num_envs": 2048, "rollout": 8, "varied_share": 0.4}
RELEASED_PODMOBS |= {"latest_share": 0.4, "baseline_share": 0.3}


def combat_to_the_goal(seed: int) -> dict[str, float]:
    """A default run, until its first save that is good enough, less imports and compiling."""
    import cardclash

    def progress(steps: int, run) -> None:
        if not reached and run.pool[-1].exploitability <= GOAL:
            reached.append(time.perf_counter() - start)
            raise KeyboardInterrupt

    reached: list[float] = []
    with tempfile.TemporaryDirectory() as folder, suppress(KeyboardInterrupt):
        cardclash.train("combat", f"{folder}/warm-up", 1)
        start = time.perf_counter()
        cardclash.train("combat", f"{folder}/timed", seed=seed, progress=progress)
    title = f"A default `combat` run, until its exploitability is {GOAL}"
    return {title: reached[0] if reached else float("inf")}


def podmobs_steps(repeat: int) -> dict[str, float]:
    from training import steps_per_second

    from cardclash.training.settings import Settings

    plain = {"lookahead": 0} if "lookahead" in Settings.model_fields else {}
    title = "Training `podmobs` by plain PPO, with the released network's shape"
    return {title: steps_per_second("podmobs", 12.0, **RELEASED_PODMOBS, **plain)}


MEASUREMENTS = [
    Measurement("combat-training", combat_to_the_goal, "s", repeats=5),
    Measurement("podmobs-training", podmobs_steps, "steps/s", more_is_better=True),
]
