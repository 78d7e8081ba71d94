"""Importing the user's agent or game from `file.py:name` or `module:name`."""

import hashlib
import importlib
import importlib.util
import sys
import traceback
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from ..envs.contract import Game
from ..envs.errors import CardclashError, unknown


def import_source(source: str) -> ModuleType:
    """`source` is `file.py` or a module's name."""
    if source.endswith(".py") and not Path(source).expanduser().is_file():
        raise CardclashError(f"there is no file {source}")
    try:
        return _import_file(Path(source)) if source.endswith(".py") else _import_module(source)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((each.lineno for each in frames if each.name == "<module>"), None)
        where = f" at line {line}" if line else ""
        raise CardclashError(
            f"importing {source} failed{where}: {type(error).__name__}: {error}"
        ) from error


def import_object(spec: str) -> Any:
    source, _, name = spec.rpartition(":")
    module = import_source(source)
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        defined = [
            each
            for each, value in vars(module).items()
            if getattr(value, "__module__", None) == module.__name__ or isinstance(value, Game)
        ]
        raise unknown(f"name in {source}:", name, defined) from None


def _search_in(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _import_module(name: str) -> ModuleType:
    _search_in(Path.cwd())  # As `python -m` would, though the `cardclash` script does not.
    return importlib.import_module(name)


def _import_file(path: Path) -> ModuleType:
    path = path.expanduser().resolve()
    # By path and content: two files may share a name, and one may be edited between calls.
    name = "cardclash_user_" + hashlib.sha256(bytes(path) + path.read_bytes()).hexdigest()[:12]
    if name not in sys.modules:
        _search_in(path.parent)
        found = importlib.util.spec_from_file_location(name, path)
        assert found is not None and found.loader is not None
        sys.modules[name] = importlib.util.module_from_spec(found)
        try:
            found.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
        # Worker processes cannot import it under this name, so it travels with what it defines.
        cloudpickle.register_pickle_by_value(sys.modules[name])
    return sys.modules[name]
