"""A network as an ONNX model. Importing this needs the `onnx` extra."""

import json
from importlib.metadata import version
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, checker, helper

from ...envs.engine.setup import Setup
from ...envs.errors import CardclashError
from ..network import NetworkAgent
from ..networks import onnx_form
from ..onnx_agent import ONNX_FORMAT

#: Old enough for the runtimes in browsers and game engines.
OPSET, IR_VERSION = 13, 7
ILLEGAL_LOGIT = -1e30


def as_onnx(
    agent: NetworkAgent, setup: Setup, precision: Any = np.float64, *, value: bool = False
) -> ModelProto:
    """Make an ONNX model that plays as a network does.

    Args:
        agent: A network, as `cardclash.load_agent` gives it.
        setup: The game and options that it plays, such as an env's `setup`.
        precision: The type of the sums inside. The inputs and outputs keep their own types.
        value: Add a second output, `value`: the return that the critic expects.

    Returns:
        A model from `observation` and `action_mask` to `probabilities`.
    """
    if value and not agent.network.has_value:
        raise CardclashError("this network was saved without its critic, so it gives no value")
    graph = onnx_form.Graph(precision)
    network, actions = agent.network, len(setup.action_names)
    seen = graph("Cast", "observation", to=helper.np_dtype_to_tensor_dtype(graph.precision))
    logits = onnx_form.logits(graph, network, seen)
    legal = graph("Cast", "action_mask", to=TensorProto.BOOL)
    masked = graph("Where", legal, logits, ILLEGAL_LOGIT)
    chances = graph("Where", legal, graph("Softmax", masked, axis=1), 0.0)
    chances = graph("Cast", chances, to=TensorProto.FLOAT)
    if agent.greedy:
        chances = graph("Mul", graph("Hardmax", chances, axis=1), graph("Sign", chances))
    graph("Identity", chances, name="probabilities")

    declare = helper.make_tensor_value_info
    inputs = [
        declare("observation", TensorProto.FLOAT, ["batch", setup.layout.size]),
        declare("action_mask", TensorProto.INT8, ["batch", actions]),
    ]
    outputs = [declare("probabilities", TensorProto.FLOAT, ["batch", actions])]
    if value:
        column = graph("Cast", onnx_form.values(graph, network, seen), to=TensorProto.FLOAT)
        graph("Squeeze", column, [1], name="value")
        outputs.append(declare("value", TensorProto.FLOAT, ["batch"]))
    model = helper.make_model(
        helper.make_graph(graph.nodes, setup.game.id, inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="cardclash",
        producer_version=version("cardclash"),
    )
    label(model, setup)
    checker.check_model(model, full_check=True)
    return model


def label(model: ModelProto, setup: Setup) -> None:
    """Write into a model which game it plays, and what its inputs and outputs mean."""
    fields = {
        name: {"start": setup.layout.slices[name].start, "shape": each.shape, "unit": each.unit}
        for name, each in setup.layout.features.items()
    }
    about = {
        "format_version": str(ONNX_FORMAT),
        "action_names": json.dumps(setup.action_names),
        "observation_fields": json.dumps(fields),
    }
    helper.set_model_props(model, {"game": setup.game.id, **about})
