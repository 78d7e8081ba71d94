from ..onnx_form import logits as logits
from ..onnx_form import values as values
