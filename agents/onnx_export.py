"""A network as an ONNX model. Importing this needs the `onnx` extra."""

import json
from importlib.metadata import version
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, checker, helper, numpy_helper

from ..envs.engine.setup import Setup
from .card_network import CardNetwork
from .mlp import MLP
from .network import NetworkAgent

#: Old enough for the runtimes in browsers and game engines.
OPSET, IR_VERSION = 13, 7
ILLEGAL_LOGIT = -1e30


class _Graph:
    def __init__(self, precision: Any) -> None:
        self.precision = np.dtype(precision)
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def __call__(self, operator: str, *inputs: Any, name: str = "", **attributes: Any) -> str:
        """Add a node, and return the name of its output. Inputs are such names, or arrays."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        name = name or f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], **attributes))
        return name

    def _constant(self, value: Any) -> str:
        name, array = f"constant_{len(self.constants)}", np.array(value, order="C")
        array = array.astype(self.precision) if array.dtype.kind == "f" else array
        self.constants.append(numpy_helper.from_array(array, name))
        return name

    def linear(self, values: str, weight: Any, bias: Any) -> str:
        return self("Add", self("MatMul", values, weight.T), bias)


def _mlp_logits(graph: _Graph, network: MLP, values: str) -> str:
    for index, layer in enumerate(network.layers):
        values = graph.linear(
            graph(network.activation.title(), values) if index else values, *layer
        )
    return values


def _card_logits(graph: _Graph, network: CardNetwork, observation: str) -> str:
    """As `CardNetwork` does, but scoring every action, so that no shape depends on the mask."""
    tensors, padded = network.tensors, graph("Pad", observation, [0, 0, 0, 1])

    def gather(positions: Any) -> str:
        return graph("Gather", padded, positions % (network.sizes[0] + 1), axis=1)

    def layer(name: str, values: str) -> str:
        return graph.linear(values, tensors[f"{name}.weight"], tensors[f"{name}.bias"])

    parts = [gather(tensors["context"])]
    for kind, pile in enumerate(network.piles):
        read = graph("Relu", layer(f"readers.{kind}", gather(pile)))
        parts.append(graph("Flatten", graph("ReduceSum", read, [2], keepdims=0)))
    summary = graph("Concat", *parts, axis=1)
    for index in range(len(network.sizes) - 2):
        summary = graph("Relu", layer(f"trunk.{index}", summary))
    of_cards, of_traits = np.hsplit(tensors["scorer.0.weight"], [tensors["named"].shape[1]])
    by_action = tensors["traits"] @ of_traits.T + tensors["scorer.0.bias"]
    scored = graph.linear(gather(tensors["named"]), of_cards, by_action)
    scored = graph("Relu", graph("Add", scored, graph("Unsqueeze", layer("steer", summary), [1])))
    return graph("Flatten", layer("scorer.2", graph("Relu", layer("scorer.1", scored))))


def as_onnx(agent: NetworkAgent, setup: Setup, precision: Any = np.float64) -> ModelProto:
    """`precision` is that of the sums inside. The inputs and the output keep their types."""
    graph, network, actions = _Graph(precision), agent.network, len(setup.action_names)
    seen = graph("Cast", "observation", to=helper.np_dtype_to_tensor_dtype(graph.precision))
    logits = (
        _mlp_logits(graph, network, seen)
        if isinstance(network, MLP)
        else _card_logits(graph, network, seen)
    )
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
    model = helper.make_model(
        helper.make_graph(graph.nodes, setup.game.id, inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="cardclash",
        producer_version=version("cardclash"),
    )
    fields = {
        name: {"start": setup.layout.slices[name].start, "shape": each.shape, "unit": each.unit}
        for name, each in setup.layout.features.items()
    }
    about = {
        "action_names": json.dumps(setup.action_names),
        "observation_fields": json.dumps(fields),
    }
    helper.set_model_props(model, {"game": setup.game.id, **about})
    checker.check_model(model, full_check=True)
    return model
