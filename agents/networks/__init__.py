"""The kinds of network, one folder each.

A folder holds the same network three times:

- `inference` plays, on the kernel in `compiled`, and is all that the core install imports.
- `torch_form` learns, and converts to and from the NumPy form. It needs the `train` extra.
- `onnx_form` exports the NumPy form. It needs the `onnx` extra.

`test_network_forms.py` holds the three to the same policy and the same values. The `value`
network has no policy to export. It shares its first layers, the `reader`, with the `cards` network.
`own` is a user's policy, which has a torch form alone.
"""

from .cards.inference import CardNetwork as CardNetwork
from .compiled import Floats as Floats
from .mlp.inference import MLP as MLP
from .own import OwnNetwork as OwnNetwork
from .value.inference import ValueNetwork as ValueNetwork

Network = MLP | CardNetwork | OwnNetwork
