"""The npm package around a module."""

import json
import os
from importlib.resources import files
from pathlib import Path

from jinja2 import Environment, StrictUndefined
from pydantic_core import to_json

from ....envs.engine.setup import Setup
from ....envs.errors import CardclashError
from ....envs.protocol import Agent
from .about import MODULE_FORMAT, describe_module, legend_of
from .agent import export_agent
from .module import WasmModule
from .rules import export_rules
from .typescript import types_of

MANIFEST, MODULE = "package.json", "cardclash.wasm"
#: The manifest comes first, so that an export which is cut short is still known for one.
PACKAGE_FILES = (MANIFEST, MODULE, "index.js", "index.d.ts", "README.md")


def check_folder(folder: Path) -> None:
    """Raise if the package would replace a file that no export wrote."""
    if folder.exists() and not folder.is_dir():
        raise CardclashError(f"{folder} is a file, and --wasm takes a folder")
    try:
        is_ours = "format_version" in json.loads((folder / MANIFEST).read_bytes())["cardclash"]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        is_ours = False
    for path in (folder / name for name in PACKAGE_FILES):
        if os.path.lexists(path) and not is_ours:
            raise CardclashError(
                f"the package would replace {path}, which no export wrote: "
                "give --wasm a folder of its own"
            )


def as_package(agent: Agent, name: str, setup: Setup) -> dict[str, bytes]:
    """The content of each of `PACKAGE_FILES`. The agent has passed `require_exportable`."""
    if not setup.compiled:
        raise CardclashError("only compiled rules can be exported: unset NUMBA_DISABLE_JIT")
    game, legend = setup.game, legend_of(setup)
    about = describe_module(setup, legend, name)
    module = WasmModule(f"{game.name} for WebAssembly")
    module.export_text("about", to_json(about, inf_nan_mode="null"))
    export_agent(module, agent, setup, export_rules(module, setup, legend))
    manifest = {
        "name": f"cardclash-{game.name.replace('_', '-')}",
        "version": about["version"],
        "description": f"{game.title} and an opponent, as WebAssembly",
        "type": "module",
        "main": "index.js",
        "types": "index.d.ts",
        "exports": {
            ".": {"types": "./index.d.ts", "default": "./index.js"},
            f"./{MODULE}": f"./{MODULE}",
        },
        "files": PACKAGE_FILES[1:],
        "sideEffects": False,
        "cardclash": {"format_version": MODULE_FORMAT, "game": game.id, "agent": name},
    }
    static = files(__package__) / "static"
    templates = Environment(undefined=StrictUndefined, keep_trailing_newline=True)
    known = {"about": about, "setup": setup, "package": manifest["name"], "types": types_of(about)}
    filled = {
        each: templates.from_string((static / f"{each}.jinja").read_text("utf-8"))
        .render(known)
        .encode()
        for each in ("index.d.ts", "README.md")
    }
    return {
        MANIFEST: f"{json.dumps(manifest, indent=2)}\n".encode(),
        MODULE: module.build(),
        "index.js": (static / "index.js").read_bytes(),
        **filled,
    }
