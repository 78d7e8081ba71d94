"""`cardclash export`."""

from pathlib import Path
from typing import Annotated

import typer

from ..agents import load_agent
from ..agents.checkpoint import Checkpoint
from ..agents.export.description import describe_model, is_description
from ..agents.network import NetworkAgent
from ..agents.sb3.archive import is_sb3_zip
from ..agents.spec import AgentSpec
from ..envs.errors import CardclashError, require_extra
from ..envs.registry import set_up
from ..envs.storage import is_stream, write_file
from ..envs.userfiles.text import without_files
from . import arguments, outputs


def export(
    agent: Annotated[str, typer.Argument(help="A level, skill@N, a checkpoint, a run or a zip.")],
    onnx: Annotated[Path, typer.Option(metavar="FILE", help="Write the model here.")],
    game: Annotated[
        str | None,
        typer.Option(
            callback=arguments.game_id, help="Needed for a shipped level, a zip or your own game."
        ),
    ] = None,
    option: arguments.GameOptions = None,
    float32: Annotated[
        bool, typer.Option("--float32", help="For runtimes without doubles; a little less exact.")
    ] = False,
    value: Annotated[
        bool, typer.Option("--value", help="Add a second output: the return that it expects.")
    ] = False,
) -> None:
    """Write a network as an ONNX model, and beside it a JSON file that describes its inputs."""
    require_extra("onnx", "exporting", "onnx")
    from ..agents.export.onnx_model import as_onnx

    path, trained_on = AgentSpec.parse(agent).weights(), {}
    outputs.check_outputs(onnx)
    beside = None if is_stream(onnx) else onnx.with_suffix(".json")
    outputs.check_outputs(onnx, beside, inputs=[path] if path else [])
    if beside and beside.exists() and not is_description(beside):
        raise CardclashError(
            f"the model's description would replace {beside}, which no export wrote: "
            "give --onnx another name"
        )
    if game is None:
        if path is None or is_sb3_zip(path):
            raise CardclashError(
                f"{agent} is no checkpoint or run folder: say its game with --game"
            )
        checkpoint = Checkpoint.read(path)
        game = f"{checkpoint.game}-v{checkpoint.game_version}"
        with without_files():
            trained_on = set_up(game, **checkpoint.options).options_json
    setup = set_up(game, **(trained_on | arguments.game_options(game, option)))
    spec = AgentSpec.parse(agent).resolve(setup, needs_network=True)
    loaded = load_agent(spec, setup)
    if not isinstance(loaded, NetworkAgent):
        raise CardclashError(f"{agent} is no plain network; `cardclash serve` offers every agent")
    precision, gives = "float32" if float32 else "float64", ["probabilities", *["value"] * value]
    model = as_onnx(loaded, setup, precision, value=value).SerializeToString()
    outputs.write_all(
        (onnx, lambda path: write_file(path, model)),
        (beside, lambda path: write_file(path, describe_model(loaded, setup, precision, gives))),
    )
    print(
        f"Wrote {onnx}: observation (float32 × {setup.layout.size}) and action_mask "
        f"(int8 × {len(setup.action_names)}) in, {' and '.join(gives)} out."
    )
    if spec.version(setup):
        print(f"The network is {spec}.")
    if beside:
        print(f"{beside} says how to make those inputs, and has test vectors.")
    if not float32:
        print("It sums in doubles. For a runtime without them, such as WebGPU, add --float32.")
