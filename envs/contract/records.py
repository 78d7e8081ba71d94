"""Fixed-size records, declared as classes.

A `Record` subclass yields a NumPy dtype, which is all that compiled code sees. An instance is the
uncompiled stand-in for one such record: it reads and writes the same memory but yields Python
numbers, so that arithmetic cannot overflow a narrow field's type, and it refuses the values and
negative indices that compiled code would silently wrap.
"""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

Value = TypeVar("Value")
Item = TypeVar("Item", bound="Record")


class Cells:
    """An array of numbers, as uncompiled rules see it. Use it to annotate a mask or an `Array`.

    It gives Python's own numbers, and refuses a negative index or a number that does not fit.

    Args:
        array: The memory that it reads and writes.

    Example:
        >>> import numpy as np
        >>> from cardclash.envs.contract import Cells
        >>> Cells(np.array([100, 100], np.int8)).sum()
        200
    """

    def __init__(self, array: NDArray[Any]) -> None:
        self._array = array

    def __getitem__(self, index: Any) -> Any:
        found = self._array[_checked(index)]
        return Cells(found) if isinstance(found, np.ndarray) else found.item()

    def __setitem__(self, index: Any, value: Any) -> None:
        # Floats have no range to check, and listing a large table of them is slow.
        self._array[_checked(index)] = value if self._array.dtype.kind == "f" else _plain(value)

    def __len__(self) -> int:
        return len(self._array)

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._array, dtype=dtype, copy=copy)

    def __repr__(self) -> str:
        return repr(self.tolist())

    def sum(self, **how: Any) -> Any:
        """Add the numbers up.

        Args:
            **how: As for NumPy's `sum`. Compiled rules pass none.

        Returns:
            The total.
        """
        total = self._array.sum(**how)
        return total if total.ndim else total.item()

    def tolist(self) -> Any:
        """Copy the numbers out, in code that is not a rule.

        Returns:
            Nested lists of Python's numbers.
        """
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
        return self._wrap(instance._record[self.name])

    def __set__(self, instance: "Record", value: Value) -> None:
        instance._record[self.name] = _plain(value)

    def _wrap(self, stored: Any) -> Value:
        """A field's memory as uncompiled rules see it: a Python number, `Cells` or a record."""
        return cast(Value, Cells(stored) if self.shape else stored.item())


class Int(Slot[int]):
    """A record's field that holds a whole number.

    Args:
        dtype: Its NumPy type. The default holds -128 to 127.

    Example:
        >>> import numpy as np
        >>> from cardclash.envs.contract import Int, Record
        >>> class Mine(Record):
        ...     chips = Int(np.int32)
        >>> Mine.blank().chips
        0
    """

    def __init__(self, dtype: DTypeLike = np.int8) -> None:
        super().__init__(dtype)


class Bool(Slot[bool]):
    """A record's field that holds True or False.

    Example:
        >>> from cardclash.envs.contract import Bool, Record
        >>> class Mine(Record):
        ...     folded = Bool()
        >>> Mine.blank().folded
        False
    """

    def __init__(self) -> None:
        super().__init__(np.bool_)


class Float(Slot[float]):
    """A record's field that holds a fraction.

    Args:
        dtype: Its NumPy type.

    Example:
        >>> import numpy as np
        >>> from cardclash.envs.contract import Float, Record
        >>> class Mine(Record):
        ...     odds = Float(np.float32)
        >>> Mine.blank().odds
        0.0
    """

    def __init__(self, dtype: DTypeLike = np.float64) -> None:
        super().__init__(dtype)


class Array(Slot[Cells]):
    """A record's field that holds a fixed number of numbers.

    Args:
        dtype: Their NumPy type. For flags use `np.int8`.
        *shape: The length of each axis.

    Example:
        >>> import numpy as np
        >>> from cardclash.envs.contract import Array, Record
        >>> class Mine(Record):
        ...     hands = Array(np.int8, 2, 3)
        >>> Mine.blank().hands
        [[0, 0, 0], [0, 0, 0]]
    """

    def __init__(self, dtype: DTypeLike, *shape: int) -> None:
        if np.dtype(dtype) == np.bool_:
            raise TypeError("Numba cannot compile an array of bools inside a record: use np.int8")
        super().__init__(dtype, *shape)


class Nested(Slot[Item]):
    """A record's field that holds another record.

    Args:
        kind: That record's class.

    Example:
        >>> from cardclash.envs.contract import Int, Nested, Record
        >>> class Mob(Record):
        ...     health = Int()
        >>> class Mine(Record):
        ...     leader = Nested(Mob)
        >>> Mine.blank().leader.health
        0
    """

    def __init__(self, kind: type[Item]) -> None:
        super().__init__(kind.dtype)
        self.kind = kind

    def __set__(self, instance: "Record", value: Item) -> None:
        instance._record[self.name] = value._record

    def _wrap(self, stored: Any) -> Item:
        return self.kind(stored)


class Records(Slot[RecordCells[Item]]):
    """A record's field that holds a fixed number of other records.

    Args:
        kind: Their class.
        *shape: The length of each axis. Index all of them at once.

    Example:
        >>> from cardclash.envs.contract import Int, Record, Records
        >>> class Mob(Record):
        ...     health = Int()
        >>> class Mine(Record):
        ...     teams = Records(Mob, 2, 5)
        >>> Mine.blank().teams[1, 4].health
        0
    """

    def __init__(self, kind: type[Item], *shape: int) -> None:
        super().__init__(kind.dtype, *shape)
        self.kind = kind

    def _wrap(self, stored: Any) -> RecordCells[Item]:
        return RecordCells(stored, self.kind)


class Record:
    """A fixed set of named fields, which compiled rules can read and write.

    Subclass this and list the fields. A subclass keeps its parent's fields first.

    Args:
        record: The NumPy record whose memory it stands for. `blank` makes a new one.

    Attributes:
        dtype: The NumPy type that compiled code sees.
        slots: The fields, by name.

    Example:
        >>> from cardclash.envs.contract import Int, Record
        >>> class Mob(Record):
        ...     health = Int()
        >>> mob = Mob.blank()
        >>> mob.health = 12
        >>> mob
        Mob(health=12)
    """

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
            hint = "".join(f"; did you mean `{n}`?" for n in get_close_matches(name, self.slots, 1))
            raise AttributeError(f"{type(self).__name__} has no field `{name}`{hint}")
        object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in self.slots)
        return f"{type(self).__name__}({fields})"

    @classmethod
    def blank(cls) -> Self:
        """Make a new record.

        Returns:
            One whose fields are all 0.
        """
        return cls(np.zeros(1, cls.dtype)[0])

    def to_array(self) -> NDArray[np.void]:
        """Copy this record for a kernel.

        Returns:
            An array of one record.
        """
        array = np.zeros(1, self.dtype)
        array[0] = self._record
        return array
