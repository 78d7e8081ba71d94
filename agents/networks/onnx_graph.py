"""Building an ONNX graph node by node."""

from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper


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
