"""Progress bars. They go to standard error, and become plain lines when that is not a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from ..envs.errors import printable
from ..training.run.folder import Run, Save


def bar(transient: bool) -> Progress:
    console = Console(stderr=True)
    return Progress(
        BarColumn(bar_width=20),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
        console=console,
        transient=transient,
        disable=not console.is_terminal,
        refresh_per_second=4,
    )


@contextmanager
def counting_progress(things: str = "games") -> Iterator[Callable[[int, int], None]]:
    with bar(transient=True) as shown:
        task = shown.add_task("", total=None)
        yield lambda done, planned: shown.update(
            task, completed=done, total=planned, description=f"{done:,} of {planned:,} {things}"
        )


def in_words(save: Save) -> str:
    """A save's scores or mean returns, each with its 95% interval if the run recorded one."""
    figures = []
    for name, mean in save.returns.items():
        low, high = save.return_ci95.get(name, (mean, mean))
        figures.append(f"return {mean:+.3f} ({low:+.3f} to {high:+.3f}) vs {name}")
    for name, score in ({} if save.returns else save.scores).items():
        interval = " ({:.3f}–{:.3f})".format(*save.ci95[name]) if name in save.ci95 else ""
        figures.append(f"{score:.3f}{interval} vs {name}")
    if save.exploitability is not None:
        figures.append(f"exploitability {save.exploitability:.3f}")
    return printable(", ".join(figures))


@contextmanager
def training_progress() -> Iterator[Callable[[int, Run], None]]:
    with bar(transient=False) as shown:
        task, reported = shown.add_task("starting", total=None, visible=False), set()

        def show(steps: int, run: Run) -> None:
            total = run.settings["steps"]
            text = f"{steps:,} steps: {in_words(run.pool[-1])}"
            shown.update(task, completed=steps, total=total, description=text, visible=True)
            if shown.disable and run.steps not in reported:
                reported.add(run.steps)
                shown.console.out(f"{min(steps / total, 1):4.0%} {text}", highlight=False)

        yield show


@contextmanager
def response_progress() -> Iterator[dict[str, Any]]:
    """Arguments for `best_response`: a bar for its training, and then one for its games."""
    with ExitStack() as bars:
        training, counting = bars.enter_context(training_progress()), list[Any]()

        def count(played: int, planned: int) -> None:
            if not counting:
                bars.close()
                print("Measuring it, with and without search.", file=sys.stderr)
                counting.append(bars.enter_context(counting_progress()))
            counting[0](played, planned)

        yield {"progress": training, "games_progress": count}
