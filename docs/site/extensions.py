"""Extensions to Griffe, which reads the source for the API reference."""

import re
from typing import Any

import griffe


class KeepModules(griffe.Extension):
    """Griffe has one slot for a module and its namesake function, such as `rule.rule`.

    It takes the package's `from .rule import rule` for a cycle, so that import is dropped.
    """

    def on_module_members(self, *, mod: griffe.Module, **_: Any) -> None:
        for name, member in list(mod.members.items()):
            if member.is_alias and member.target_path == f"{mod.path}.{name}.{name}":
                del mod.members[name]


class ExamplesAsCode(griffe.Extension):
    """Griffe shows `>>>` lines as code only under the plural heading."""

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:
            obj.docstring.value = re.sub(r"(?m)^Example:$", "Examples:", obj.docstring.value)
