"""The policy networks as ONNX nodes. Importing this needs the `onnx` extra."""

from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from . import Network
from .inference import MATCHER, MLP, CardNetwork


class Graph:
    """The nodes and constants so far. Float constants are stored in `precision`."""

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


def logits(graph: Graph, network: Network, observation: str) -> str:
    """Add the nodes that score every action, so that no shape depends on the mask."""
    if isinstance(network, CardNetwork):
        return _scores(graph, network, observation)
    assert isinstance(network, MLP)
    output = observation
    for index, layer in enumerate(network.layers):
        if index:
            output = graph(network.activation.title(), output)
        output = graph.linear(output, *layer)
    return output


def values(graph: Graph, network: Network, observation: str) -> str:
    """Add the nodes of the critic, whose output has one column."""
    if isinstance(network, CardNetwork):
        return _layer(graph, network, "value", _summarise(graph, network, observation)[1])
    assert isinstance(network, MLP) and network.critic
    return logits(graph, network.critic, observation)


def _gather(graph: Graph, network: CardNetwork, padded: str, positions: Any) -> str:
    return graph("Gather", padded, positions % (network.sizes[0] + 1), axis=1)


def _layer(graph: Graph, network: CardNetwork, name: str, inputs: str) -> str:
    return graph.linear(inputs, network.tensors[f"{name}.weight"], network.tensors[f"{name}.bias"])


def _summarise(graph: Graph, network: CardNetwork, observation: str) -> tuple[str, str]:
    """The padded observations and the trunk's output."""
    padded = graph("Pad", observation, [0, 0, 0, 1])
    parts = [_gather(graph, network, padded, network.tensors["context"])]
    for kind, pile in enumerate(network.piles):
        cards = _gather(graph, network, padded, pile)
        read = graph("Relu", _layer(graph, network, f"readers.{kind}", cards))
        parts.append(graph("Flatten", graph("ReduceSum", read, [2], keepdims=0)))
    summary = graph("Concat", *parts, axis=1)
    for index in range(len(network.sizes) - 2):
        summary = graph("Relu", _layer(graph, network, f"trunk.{index}", summary))
    return padded, summary


def _match_ups(graph: Graph, network: CardNetwork, padded: str) -> str:
    read = _gather(graph, network, padded, network.tensors["pairs"])
    for name in MATCHER[:-1]:
        read = graph("Relu", _layer(graph, network, name, read))
    return _layer(graph, network, MATCHER[-1], graph("ReduceSum", read, [2], keepdims=0))


def _scores(graph: Graph, network: CardNetwork, observation: str) -> str:
    tensors, (padded, summary) = network.tensors, _summarise(graph, network, observation)
    of_cards, of_traits = np.hsplit(tensors["scorer.0.weight"], [tensors["named"].shape[1]])
    by_action = tensors["traits"] @ of_traits.T + tensors["scorer.0.bias"]
    scored = graph.linear(_gather(graph, network, padded, tensors["named"]), of_cards, by_action)
    steering = graph("Unsqueeze", _layer(graph, network, "steer", summary), [1])
    if "pairs" in tensors:
        steering = graph("Add", steering, _match_ups(graph, network, padded))
    scored = graph("Relu", graph("Add", scored, steering))
    scored = graph("Relu", _layer(graph, network, "scorer.1", scored))
    return graph("Flatten", _layer(graph, network, "scorer.2", scored))
