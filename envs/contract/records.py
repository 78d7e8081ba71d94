"""Fixed-size records, declared as classes.

A `Record` subclass yields a NumPy dtype, which is all that compiled code sees. An instance is the
uncompiled stand-in for one such record: it reads and writes the same memory but yields Python
numbers, so that arithmetic cannot overflow a narrow field's type, and it refuses the values and
negative indices that compiled code would silently wrap.
"""

from collections.abc import Iterator
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

Value = TypeVar("Value")
Item = TypeVar("Item", bound="Record")


class Cells:
    """An array of numbers, as uncompiled rules see it."""

    def __init__(self, array: NDArray[Any]) -> None:
        self._array = array

    def __getitem__(self, index: Any) -> Any:
        found = self._array[_checked(index)]
        return Cells(found) if isinstance(found, np.ndarray) else found.item()

    def __setitem__(self, index: Any, value: Any) -> None:
        self._array[_checked(index)] = _plain(value)

    def __len__(self) -> int:
        return len(self._array)

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._array, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return repr(self.tolist())

    def sum(self, **how: Any) -> Any:
        total = self._array.sum(**how)
        return total if total.ndim else total.item()

    def tolist(self) -> Any:
        return self._array.tolist()


class RecordCells(Generic[Item]):
    """An array of records, as uncompiled rules see it. Index every axis at once."""

    def __init__(self, array: NDArray[np.void], kind: type[Item]) -> None:
        self._array = array
        self._kind = kind

    def __getitem__(self, index: int | tuple[int, ...]) -> Item:
        return self._kind(self._array[_checked(index)])

    def __setitem__(self, index: int | tuple[int, ...], value: Item) -> None:
        self._array[_checked(index)] = value._record

    def __len__(self) -> int:
        return len(self._array)

    def __iter__(self) -> Iterator[Item]:
        return (self._kind(record) for record in self._array.flat)


def _checked(index: Any) -> Any:
    for part in index if isinstance(index, tuple) else (index,):
        if isinstance(part, bool) or (isinstance(part, int) and part < 0):
            raise IndexError(f"index {index!r} is not a number from 0 up")
    return index


def _plain(value: Any) -> Any:
    """NumPy range-checks Python's numbers on assignment, but not its own or an enum's."""
    if isinstance(value, Cells | np.ndarray | np.generic):
        return value.tolist()
    return int(value) if isinstance(value, int) else value


class Slot(Generic[Value]):
    """One named field of a record."""

    def __init__(self, dtype: DTypeLike, *shape: int) -> None:
        self.dtype = np.dtype(dtype)
        self.shape = shape

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: "Record", owner: type) -> Value:
        return self.wrap(instance._record[self.name])

    def __set__(self, instance: "Record", value: Value) -> None:
        instance._record[self.name] = _plain(value)

    def wrap(self, stored: Any) -> Value:
        return cast(Value, Cells(stored) if self.shape else stored.item())


class Int(Slot[int]):
    def __init__(self, dtype: DTypeLike = np.int8) -> None:
        super().__init__(dtype)


class Bool(Slot[bool]):
    def __init__(self) -> None:
        super().__init__(np.bool_)


class Float(Slot[float]):
    def __init__(self, dtype: DTypeLike = np.float64) -> None:
        super().__init__(dtype)


class Array(Slot[Cells]):
    """`Array(np.int8, 2, 5)` is two rows of five small numbers."""

    def __init__(self, dtype: DTypeLike, *shape: int) -> None:
        if np.dtype(dtype) == np.bool_:
            raise TypeError("Numba cannot compile an array of bools inside a record: use np.int8")
        super().__init__(dtype, *shape)


class Nested(Slot[Item]):
    """One record inside another."""

    def __init__(self, kind: type[Item]) -> None:
        super().__init__(kind.dtype)
        self.kind = kind

    def wrap(self, stored: Any) -> Item:
        return self.kind(stored)


class Records(Slot[RecordCells[Item]]):
    """`Records(Mob, 4, 5)` is four rows of five `Mob` records."""

    def __init__(self, kind: type[Item], *shape: int) -> None:
        super().__init__(kind.dtype, *shape)
        self.kind = kind

    def wrap(self, stored: Any) -> RecordCells[Item]:
        return RecordCells(stored, self.kind)


class Record:
    """Subclass this and list the fields. A subclass keeps its parent's fields first."""

    dtype: ClassVar[np.dtype[np.void]]
    slots: ClassVar[dict[str, Slot[Any]]] = {}
    _record: Any

    def __init_subclass__(cls) -> None:
        own = {name: slot for name, slot in vars(cls).items() if isinstance(slot, Slot)}
        if taken := own.keys() & {"dtype", "slots", "blank", "to_array", *cls.slots}:
            raise TypeError(f"{cls.__name__} cannot have a field named {min(taken)!r}: it is taken")
        cls.slots = cls.slots | own
        fields = [(name, slot.dtype, slot.shape) for name, slot in cls.slots.items()]
        cls.dtype = np.dtype(fields, align=True)

    def __init__(self, record: Any) -> None:
        object.__setattr__(self, "_record", record)

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self.slots:
            raise AttributeError(f"{type(self).__name__} has no field {name!r}")
        object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self.slots)
        return f"{type(self).__name__}({fields})"

    @classmethod
    def blank(cls) -> Self:
        return cls(np.zeros(1, cls.dtype)[0])

    def to_array(self) -> NDArray[np.void]:
        """A copy, as the array of one record that kernels take."""
        array = np.zeros(1, self.dtype)
        array[0] = self._record
        return array
