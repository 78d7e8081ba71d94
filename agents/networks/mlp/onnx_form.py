"""The MLP as ONNX nodes."""

from ..onnx_graph import Graph
from .inference import MLP


def logits(graph: Graph, network: MLP, observation: str) -> str:
    """Add the nodes that score every action."""
    output = observation
    for index, layer in enumerate(network.layers):
        if index:
            output = graph(network.activation.title(), output)
        output = graph.linear(output, *layer)
    return output


def values(graph: Graph, network: MLP, observation: str) -> str:
    """Add the nodes of the critic, whose output has one column."""
    assert network.critic
    return logits(graph, network.critic, observation)
