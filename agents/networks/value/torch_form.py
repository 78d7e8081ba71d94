from ..torch_form import ValueModule as ValueModule
