"""The networks, in three forms.

- `inference` plays, on the kernel in `compiled`, and is all that the core install imports.
- `torch_form` holds the weights that learn, and converts to and from the first form.
- `onnx_form` exports the first form.

`test_network_forms.py` holds the three to the same policy and the same values. A value network
has no policy to export. `own` is a user's policy, which has a torch form alone.
"""

from .compiled.program import Floats as Floats
from .inference import MLP as MLP
from .inference import CardNetwork as CardNetwork
from .inference import ValueNetwork as ValueNetwork
from .inference import value_wiring as value_wiring
from .own import OwnNetwork as OwnNetwork

Network = MLP | CardNetwork | OwnNetwork
