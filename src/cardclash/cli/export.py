"""`cardclash export`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..agents import load_agent
from ..agents.checkpoint import Checkpoint
from ..agents.export.description import describe_model, is_description
from ..agents.export.wasm.agent import SOLVER_REASON, not_exportable, require_exportable
from ..agents.export.wasm.package import MODULE, PACKAGE_FILES, as_package, check_folder
from ..agents.network import NetworkAgent
from ..agents.onnx_agent import is_onnx
from ..agents.sb3.archive import is_sb3_zip
from ..agents.solvers.solution import is_solution
from ..agents.spec import AgentSpec
from ..envs.engine.setup import Setup
from ..envs.errors import CardclashError, require_extra
from ..envs.registry import set_up
from ..envs.storage import is_stream, write_file
from ..envs.userfiles.text import without_files
from . import arguments, outputs

#: The files to write, and what to say then.
Export = tuple[dict[Path, bytes | str], list[str]]


def export(
    agent: Annotated[
        str,
        typer.Argument(
            help="A level, skill@N, a checkpoint, a run or a zip. With --wasm also heuristic, "
            "search@N or random."
        ),
    ],
    wasm: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write the game and the agent here, as an npm package."),
    ] = None,
    onnx: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the network here, as a model.")
    ] = None,
    game: Annotated[
        str | None,
        typer.Option(
            callback=arguments.game_id, help="Needed for a built-in agent, a zip or your own game."
        ),
    ] = None,
    option: arguments.GameOptions = None,
    float32: Annotated[
        bool, typer.Option("--float32", help="For ONNX without doubles; a little less exact.")
    ] = False,
    value: Annotated[
        bool, typer.Option("--value", help="Add a second ONNX output: the return that it expects.")
    ] = False,
) -> None:
    """Write a game and an agent as WebAssembly, or a network as an ONNX model."""
    if not (wasm or onnx):
        raise CardclashError("say what to write: --wasm DIR, --onnx FILE, or both")
    if (float32 or value) and not onnx:
        raise CardclashError("--float32 and --value are for an ONNX model: add --onnx FILE")
    if wasm:
        require_extra("wasm", "exporting WebAssembly", "ziglang")
    if onnx:
        require_extra("onnx", "exporting ONNX", "onnx")
    spec = AgentSpec.parse(agent)
    if is_onnx(Path(spec.name)):
        raise CardclashError(
            f"{spec.name} is an ONNX model already, and cannot be exported further"
        )
    setup = _setup_for(spec, game, option)
    _check_places(wasm, onnx, spec.weights(setup))
    exports = [_model(spec, setup, onnx, float32, value)] if onnx else []
    exports += [_package(spec, setup, wasm)] if wasm else []
    files = (each for written, _ in exports for each in written.items())
    outputs.write_all(*((path, partial(write_file, content=content)) for path, content in files))
    print("\n".join(line for _, lines in exports for line in lines))


def _beside(onnx: Path | None) -> Path | None:
    return None if onnx is None or is_stream(onnx) else onnx.with_suffix(".json")


def _check_places(wasm: Path | None, onnx: Path | None, weights: Path | None) -> None:
    outputs.check_outputs(onnx)
    if wasm:
        check_folder(wasm)
    beside, package = _beside(onnx), [wasm / name for name in PACKAGE_FILES] if wasm else []
    outputs.check_outputs(onnx, beside, *package, inputs=[weights] if weights else [])
    if beside and beside.exists() and not is_description(beside):
        raise CardclashError(
            f"the model's description would replace {beside}, which no export wrote: "
            "give --onnx another name"
        )


def _setup_for(spec: AgentSpec, game: str | None, option: list[str] | None) -> Setup:
    trained_on = {}
    if game is None:
        path = spec.weights()
        if path is None or is_sb3_zip(path) or is_solution(path):
            raise CardclashError(f"{spec} is no checkpoint or run folder: say its game with --game")
        checkpoint = Checkpoint.read(path)
        game = f"{checkpoint.game}-v{checkpoint.game_version}"
        with without_files():
            trained_on = set_up(game, **checkpoint.options).options_json
    return set_up(game, **(trained_on | arguments.game_options(game, option)))


def _model(asked: AgentSpec, setup: Setup, onnx: Path, float32: bool, value: bool) -> Export:
    from ..agents.export.onnx_model import as_onnx

    spec, beside = asked.resolve(setup, needs_network=True), _beside(onnx)
    agent = load_agent(spec, setup)
    if not isinstance(agent, NetworkAgent):
        raise CardclashError(
            f"{asked} is no plain network, so it has no ONNX model; --wasm takes more agents, and "
            "`cardclash serve` every one"
        )
    precision, gives = "float32" if float32 else "float64", ["probabilities", *["value"] * value]
    files = {onnx: as_onnx(agent, setup, precision, value=value).SerializeToString()}
    lines = [
        f"Wrote {onnx}: observation (float32 × {setup.layout.size}) and action_mask "
        f"(int8 × {len(setup.action_names)}) in, {' and '.join(gives)} out."
    ]
    if spec.version(setup):
        lines.append(f"The network is {spec}.")
    if beside:
        files[beside] = describe_model(agent, setup, precision, gives)
        lines.append(f"{beside} has test vectors. A module from --wasm makes those inputs.")
    if not float32:
        lines.append(
            "It sums in doubles. For a runtime without them, such as WebGPU, add --float32."
        )
    return files, lines


def _package(asked: AgentSpec, setup: Setup, folder: Path) -> Export:
    spec, usual = asked.resolve(setup, barred=["optimal"]), asked.resolve(setup)
    # A package is handed to others, so it does not say where the user keeps their files.
    name = spec.label or (str(spec) if spec.is_built_in(setup) else Path(str(spec)).name)
    meant = str(asked) if spec == asked else f"{asked}, which is {spec} here,"
    if spec.name == "optimal":  # Loading it would first solve the game.
        raise not_exportable(meant, SOLVER_REASON)
    agent = load_agent(spec, setup)
    require_exportable(agent, meant)
    files = as_package(agent, name, setup)
    sizes = f"{sum(map(len, files.values())) / 1000:,.0f} kB"
    lines = [f"Wrote {folder}: {setup.game.id} and {name}, as an npm package of {sizes}."]
    if spec != usual:
        lines.append(
            f"In Python, {asked} is {usual} under these options, which cannot be exported."
        )
    elif asked.substitute(setup):
        lines.append(f"Under these options, {asked} plays as {spec}.")
    lines.append(f"{folder / 'README.md'} shows how to play. Other hosts need only {MODULE}.")
    return {folder / each: content for each, content in files.items()}, lines
