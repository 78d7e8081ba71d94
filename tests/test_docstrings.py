"""`help()` explains every public function and class. `integrations/` runs their examples."""

import dataclasses
import inspect
import re
from typing import NoReturn

import public
import pytest
from pydantic import BaseModel

PUBLIC = public.functions_and_classes()


def section(doc, *titles):
    """The text under those headings of a Google-style docstring."""
    return "".join(re.findall(rf"^(?:{'|'.join(titles)}):\n((?:    .*\n|\n)+)", f"{doc}\n", re.M))


def unexplained(thing, doc):
    """The arguments that the docstring leaves out."""
    try:
        names = inspect.signature(thing).parameters.keys() - {"self"}
    except ValueError:  # An exception, which takes a message.
        return []
    entries = section(doc, "Args", "Attributes")
    explained = re.findall(r"^    \**(\w+)(?: \(.*?\))?:\s+\S", entries, re.MULTILINE)
    return [f"argument {name}" for name in sorted(names - set(explained))]


def lacks_of_function(function):
    if not (doc := inspect.getdoc(function)):
        return ["docstring"]
    if not callable(function):  # A property, whose summary says what it gives.
        return []
    gives_nothing = inspect.signature(function).return_annotation in (None, "None", NoReturn)
    says_what = gives_nothing or section(doc, "Returns", "Yields").strip()
    return unexplained(function, doc) + ([] if says_what else ["Returns"])


def _builder_of(owner):
    """The class whose constructor it has, as that one explains the arguments."""
    return next(each for each in owner.__mro__ if "__init__" in vars(each))


def lacks_of_class(owner, built_by_users):
    explainers = (owner, _builder_of(owner), *filter(dataclasses.is_dataclass, owner.__mro__))
    doc = "\n".join(inspect.cleandoc(each.__doc__ or "") for each in explainers)
    found = unexplained(owner, doc) if built_by_users or dataclasses.is_dataclass(owner) else []
    if issubclass(owner, BaseModel):  # Pydantic adds `**data` to the fields.
        found = [each for each in found if each != "argument data"]
    libraries = [base for base in owner.__mro__ if not base.__module__.startswith("cardclash")]
    for name, member in public.members(owner).items():
        if any(inspect.getdoc(getattr(base, name)) for base in libraries if hasattr(base, name)):
            continue  # `help()` shows the library's own docstring, in the library's own style.
        found += [f"{each} of {name}" for each in lacks_of_function(member)]
    return found


def lacks(thing, built_by_users=True):
    is_class = inspect.isclass(thing)
    found = lacks_of_class(thing, built_by_users) if is_class else lacks_of_function(thing)
    example = section(inspect.cleandoc(thing.__doc__ or ""), "Example", "Examples")
    return found + ([] if ">>> " in example else ["Example"])


@pytest.mark.parametrize("path", PUBLIC)
def test_it_is_documented(path):
    missing = lacks(PUBLIC[path], built_by_users=path not in public.RETURNED)
    assert not missing, f"{path} lacks: {', '.join(missing)}"


def test_the_check_finds_what_a_docstring_lacks():
    def deal(cards, seed, **options) -> list:
        """Deal a hand.

        Args:
            cards: How many.
            **options: The game's.
        """

    assert lacks(deal) == ["argument seed", "Returns", "Example"]
