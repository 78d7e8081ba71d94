"""The examples in the public docstrings run, with `cardclash` imported, in an empty folder."""

import doctest
import inspect

import public
import pytest

import cardclash
from cardclash.envs import registry


def docstrings():
    for path, thing in public.functions_and_classes().items():
        yield path, thing.__doc__
        if inspect.isclass(thing):
            yield from ((f"{path}.{name}", m.__doc__) for name, m in public.members(thing).items())


# By their text, so that an inherited example runs once.
EXAMPLES = {doc: path for path, doc in docstrings() if ">>> " in (doc or "")}


@pytest.mark.parametrize(("doc", "path"), EXAMPLES.items(), ids=list(EXAMPLES.values()))
def test_the_example_runs(doc, path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "_games", dict(registry._games))  # Some register games.
    names = {"cardclash": cardclash, "__name__": "__main__"}
    example, report = doctest.DocTestParser().get_doctest(doc, names, path, None, 0), []
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    outcome = doctest.DocTestRunner(verbose=False, optionflags=flags).run(
        example, out=report.append
    )
    assert not outcome.failed, "".join(report)
