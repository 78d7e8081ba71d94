from .onnx_form import Graph as Graph
