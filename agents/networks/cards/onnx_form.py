"""The card network as ONNX nodes."""

from typing import Any

import numpy as np

from ..onnx_graph import Graph
from .inference import MATCHER, CardNetwork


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


def logits(graph: Graph, network: CardNetwork, observation: str) -> str:
    """Add the nodes that score every action, so that no shape depends on the mask."""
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


def values(graph: Graph, network: CardNetwork, observation: str) -> str:
    """Add the nodes of the value head, whose output has one column."""
    return _layer(graph, network, "value", _summarise(graph, network, observation)[1])
