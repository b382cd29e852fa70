"""Rules for writing a value under explicit keys, which check its types and shapes on reading."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from sociolect._base.arrays import shaped

# The length of each named axis, which all the arrays of a record must agree on.
Axes = dict[str, int]


class Codec(ABC):
    def write(self, value: Any) -> Any:
        return value

    @abstractmethod
    def read(self, stored: Any, axes: Axes) -> Any: ...


class Plain(Codec):
    def __init__(self, *kinds: type) -> None:
        self.kinds = kinds

    def read(self, stored: Any, axes: Axes) -> Any:
        if not isinstance(stored, self.kinds):
            raise TypeError(f"{type(stored).__name__} in place of {self.kinds[0].__name__}")
        return stored


class Array(Codec):
    """Each axis has a fixed length or a name."""

    def __init__(self, *shape: int | str) -> None:
        self.shape = shape

    def read(self, stored: Any, axes: Axes) -> Any:
        if np.isnan(stored).any():
            raise ValueError("an array holds NaN")
        pairs = zip(self.shape, stored.shape, strict=True)
        return shaped(
            stored, *(a if isinstance(a, int) else axes.setdefault(a, n) for a, n in pairs)
        )


class Several(Codec):
    """A list, whose items have axes of their own. Its length may be a named axis."""

    def __init__(self, item: Codec, axis: str | None = None, kind: type = list) -> None:
        self.item, self.axis, self.kind = item, axis, kind

    def write(self, value: Any) -> Any:
        return [self.item.write(one) for one in value]

    def read(self, stored: Any, axes: Axes) -> Any:
        if self.axis and axes.setdefault(self.axis, len(stored)) != len(stored):
            raise ValueError(f"the number of {self.axis} differs")
        return self.kind(self.item.read(one, dict(axes)) for one in Plain(list).read(stored, axes))


class ByName(Several):
    """A dict, by the name of a target."""

    def write(self, value: Any) -> Any:
        return {name: self.item.write(one) for name, one in value.items()}

    def read(self, stored: Any, axes: Axes) -> Any:
        return dict(zip(stored, super().read(list(stored.values()), axes), strict=True))


class Maybe(Codec):
    def __init__(self, item: Codec) -> None:
        self.item = item

    def write(self, value: Any) -> Any:
        return None if value is None else self.item.write(value)

    def read(self, stored: Any, axes: Axes) -> Any:
        return None if stored is None else self.item.read(stored, axes)


class Record(Codec):
    """An object with these attributes, which `make` takes as keywords."""

    def __init__(self, make: Callable[..., Any], /, **fields: Codec) -> None:
        self.make, self.fields = make, fields

    def write(self, value: Any) -> Any:
        return {key: codec.write(getattr(value, key)) for key, codec in self.fields.items()}

    def read(self, stored: Any, axes: Axes) -> Any:
        return self.make(**{key: one.read(stored[key], axes) for key, one in self.fields.items()})


class OneOf(Codec):
    """One of several records, told apart by the key `kind`."""

    def __init__(self, records: Mapping[str, Record]) -> None:
        self.records = records

    def write(self, value: Any) -> Any:
        kind = next(kind for kind, one in self.records.items() if one.make is type(value))
        return {"kind": kind, **self.records[kind].write(value)}

    def read(self, stored: Any, axes: Axes) -> Any:
        return self.records[stored["kind"]].read(stored, axes)
