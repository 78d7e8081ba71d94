"""This checkout's speed beside that of an earlier commit, as a Markdown table.

    git worktree add --detach ../cardclash-release abea252
    python benchmarks/against_release.py --release ../cardclash-release

Each measurement runs in a process of its own, on the two checkouts in turn, so that a busy moment
slows both. Neither needs installing. The first run also compiles the games of each checkout,
outside the timings, and takes some minutes longer.

To add a measurement, put it in the `MEASUREMENTS` of any file `release_*.py` in this folder. It
must use only what both checkouts offer.
"""

import argparse
import json
import os
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import results
from tables import Row, figures, spread

HERE = Path(__file__).resolve().parent
#: The top-level folders that install inside the package.
FOLDERS = ("envs", "agents", "checkpoints")

Figures = dict[str, float]


@dataclass(frozen=True)
class Measurement:
    """Something to measure on both checkouts.

    Attributes:
        name: What `--only` calls it.
        measure: Gets the number of the repeat, from 0, and returns a figure for each of its rows,
            by the row's title.
        unit: The unit of the figures.
        more_is_better: True for a rate, and False for a time.
        repeats: How often it runs on each checkout.
        cold: Whether it starts with nothing compiled.
    """

    name: str
    measure: Callable[[int], Mapping[str, float]]
    unit: str
    more_is_better: bool = False
    repeats: int = 3
    cold: bool = False


def all_measurements() -> dict[str, Measurement]:
    files = sorted(HERE.glob("release_*.py"))
    return {each.name: each for path in files for each in runpy.run_path(str(path))["MEASUREMENTS"]}


def lay_out(checkout: Path, folder: Path) -> Path:
    """Fill `folder` with links, so that `import cardclash` finds the checkout there."""
    package = folder / "cardclash"
    package.mkdir(parents=True)
    parts = {part.name: part for part in (checkout / "src" / "cardclash").iterdir()}
    for name, part in (parts | {name: checkout / name for name in FOLDERS}).items():
        (package / name).symlink_to(part.resolve())
    return folder


def measure_in_process(measurement: Measurement, repeat: int, laid_out: Path) -> Figures:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"PYTHONPATH": str(laid_out)}
        if measurement.cold:
            environment["NUMBA_CACHE_DIR"] = folder
        command = [sys.executable, HERE / "against_release.py", "--inside", measurement.name]
        done = subprocess.run(
            [*command, str(repeat)], env=environment, cwd=folder, capture_output=True, text=True
        )
    if done.returncode:
        sys.exit(f"{done.stderr}\n{measurement.name} failed on the {laid_out.name} checkout")
    found: Figures = json.loads(done.stdout.splitlines()[-1])
    return found


def compare(measurement: Measurement, repeats: int, release: Path, ours: Path) -> Iterator[Row]:
    runs: dict[Path, list[Figures]] = {release: [], ours: []}
    for repeat in range(repeats):
        for side in (ours, release) if repeat % 2 else (release, ours):
            runs[side].append(measure_in_process(measurement, repeat, side))
    for title in runs[ours][0]:
        then, now = ([run[title] for run in runs[side]] for side in (release, ours))
        ratio = median(now) / median(then)
        gain = ratio if measurement.more_is_better else 1 / ratio
        yield {
            "Measurement": title,
            "The release": spread(then, measurement.unit),
            "Now": spread(now, measurement.unit),
            "Faster by": f"{gain:.2f}×",
        }


def main() -> None:
    measurements = all_measurements()
    if sys.argv[1:2] == ["--inside"]:
        name, repeat = sys.argv[2:]
        print(f"\n{json.dumps(dict(measurements[name].measure(int(repeat))))}")
        return
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--release", type=Path, required=True, metavar="DIR", help="a checkout of an earlier commit"
    )
    parser.add_argument(
        "--only",
        action="extend",
        nargs="+",
        choices=measurements,
        metavar="NAME",
        help=f"run only these, of {', '.join(measurements)}",
    )
    parser.add_argument("--repeats", type=int, help="runs on each checkout, for every measurement")
    results.add_save_flag(parser)
    arguments = parser.parse_args()
    if not (arguments.release / "src" / "cardclash").is_dir():
        parser.error(f"{arguments.release} is not a checkout of Cardclash")
    if arguments.repeats is not None and arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    with tempfile.TemporaryDirectory() as folder:
        release = lay_out(arguments.release, Path(folder) / "earlier")
        ours = lay_out(HERE.parent, Path(folder) / "present")
        rows = []
        for each in (measurements[name] for name in arguments.only or measurements):
            print(f"Measuring {each.name}", file=sys.stderr)
            rows += compare(each, arguments.repeats or each.repeats, release, ours)
    print(figures(rows))
    results.save_timings("release", arguments.save, rows)


if __name__ == "__main__":
    main()
