"""Keeping an object's identity on its way to a worker process."""

import uuid
from typing import Any
from weakref import WeakValueDictionary

_sent: WeakValueDictionary[str, Any] = WeakValueDictionary()
_received: dict[str, Any] = {}


class UnpickledOnce:
    """For objects that never change: however often one is unpickled, a process has one copy.

    Functions from a user's script are pickled by value, so each job would otherwise bring new
    ones, and the worker would compile them again.
    """

    def __reduce__(self) -> tuple[Any, ...]:
        token = vars(self).setdefault("_token", uuid.uuid4().hex)
        _sent[token] = self
        return _revive, (type(self), dict(vars(self)))

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return self


def _revive(kind: type[UnpickledOnce], fields: dict[str, Any]) -> Any:
    token = fields["_token"]
    if token in _sent:
        return _sent[token]
    if token not in _received:
        _received[token] = object.__new__(kind)
        vars(_received[token]).update(fields)
    return _received[token]
