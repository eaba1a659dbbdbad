"""What an operator declares, and how Python's arguments fill it."""

from __future__ import annotations

import keyword
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np

from ascsim._arrays import Spec, address_of, describe, describe_array, has_dtype, is_torch, name_of, numpy_dtype

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ascsim._native import Caller, Side, Tensor

INFERRED: Tensor = ("", (), None)


@dataclass(frozen=True)
class Parameter:
    """An input or an output. It has one dtype for each registered combination."""

    name: str
    presence: Literal["required", "optional", "dynamic"]
    dtypes: tuple[str, ...]


@dataclass(frozen=True)
class Attribute:
    """`default` is None if the attribute is required."""

    name: str
    required: bool
    default: object


class Bound(NamedTuple):
    """The first four are the native call's arguments."""

    inputs: Side
    outputs: Side
    given: list[bool]
    attributes: list[object]
    targets: list[list[object]]  # For each output, what `out` gave.
    torch: bool
    in_place: Sequence[tuple[int, int]] = ()  # The inputs that `out` gives too, by parameter and place in its list.


def identifier(name: str) -> str:
    return name + "_" if keyword.iskeyword(name) else name


def plain(value: Any) -> object:
    """An attribute as Python's own numbers and lists."""
    if isinstance(value, (list, tuple, range)):
        return [plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


class Prototype:
    def __init__(self, caller: Caller) -> None:
        self.name, inputs, outputs, attributes = caller.prototype()
        self.inputs = tuple(Parameter(name, presence, tuple(dtypes)) for name, presence, dtypes in inputs)
        self.outputs = tuple(Parameter(name, presence, tuple(dtypes)) for name, presence, dtypes in outputs)
        self.attributes = tuple(
            Attribute(name, required, None if required else default) for name, required, default in attributes
        )
        self.names = [identifier(name) for name, _, _ in inputs] + [identifier(name) for name, _, _ in attributes]
        self.required = [p.presence == "required" for p in self.inputs] + [a.required for a in self.attributes]
        # Most calls give an array for each input and nothing else, and the general binding would add a tenth.
        self.takes_arrays_alone = not any(a.required for a in self.attributes) and all(
            p.presence != "dynamic" for p in self.inputs + self.outputs
        )
        count = len(self.outputs)
        self.defaults = Bound([], [[INFERRED]] * count, [False] * count, [None] * len(attributes), [[]] * count, False)

    def __str__(self) -> str:
        defaults = [None] * len(self.inputs) + [attribute.default for attribute in self.attributes]
        arguments = [
            name if required else f"{name}={default!r}"
            for name, required, default in zip(self.names, self.required, defaults, strict=True)
        ]
        return f"{self.name}({', '.join(arguments)}) -> {', '.join(output.name for output in self.outputs)}"

    def bind(self, positional: tuple[object, ...], named: dict[str, Any]) -> Bound:
        if self.takes_arrays_alone and not named and list(map(type, positional)) == [np.ndarray] * len(self.inputs):
            return Bound([[describe_array(value)] for value in positional], *self.defaults[1:])
        out = None if "out" in self.names else named.pop("out", None)
        values = self.in_order(positional, named)
        groups = [self.tensors_of(parameter, value) for parameter, value in zip(self.inputs, values, strict=False)]
        torch = any(is_torch(value) for group in groups for value in group)
        inputs = [
            [describe(value if has_dtype(value) else self.typed(value, i, groups)) for value in group]
            for i, group in enumerate(groups)
        ]
        targets = self.targets_of(out)
        outputs = [
            [INFERRED] * self.count_of(parameter, inputs) if given is None else [self.spec_of(t) for t in given]
            for parameter, given in zip(self.outputs, targets, strict=True)
        ]
        given = [target is not None for target in targets]
        attributes = [plain(value) for value in values[len(self.inputs) :]]
        filled = {address_of(target) for group in targets for target in group or []} - {None}
        in_place = [
            (i, j)
            for i, group in enumerate(groups)
            for j, one in enumerate(group)
            if filled and address_of(one) in filled
        ]
        return Bound(inputs, outputs, given, attributes, [target or [] for target in targets], torch, in_place)

    def in_order(self, positional: tuple[object, ...], named: dict[str, Any]) -> list[Any]:
        """A value for each input and attribute; None for one that is left out."""
        if len(positional) > len(self.names):
            raise TypeError(f"{self} takes {len(self.names)} arguments at most, and is given {len(positional)}")
        values = [*positional, *[None] * (len(self.names) - len(positional))]
        for given, value in named.items():
            name = identifier(given)
            if name not in self.names:
                raise TypeError(f"{self} has no input or attribute '{given}'")
            if self.names.index(name) < len(positional):
                raise TypeError(f"{self} is given '{given}' twice")
            values[self.names.index(name)] = value
        for name, required, value in zip(self.names, self.required, values, strict=True):
            if required and value is None:
                raise TypeError(f"{self} needs '{name}'")
        return values

    def tensors_of(self, parameter: Parameter, value: Any) -> list[Any]:
        if value is None:
            return []
        several = parameter.presence == "dynamic" and isinstance(value, (list, tuple)) and not isinstance(value, Spec)
        return list(value) if several else [value]

    def typed(self, numbers: object, position: int, groups: list[list[Any]]) -> object:
        """Python's numbers have no dtype, so they take one that is registered with those of the arrays."""
        known = [
            (parameter.dtypes, name_of(value.dtype))
            for parameter, group in zip(self.inputs, groups, strict=True)
            for value in group
            if hasattr(value, "dtype")
        ]
        array = np.asarray(numbers)
        dtypes = self.inputs[position].dtypes
        fitting = [dtype for k, dtype in enumerate(dtypes) if all(names[k] == name for names, name in known)]
        for dtype in fitting or dtypes:
            if array.dtype.kind in "biuf" and ("float" in dtype or np.array_equal(array.astype(dtype), array)):
                return array.astype(numpy_dtype(dtype))
        return array

    def targets_of(self, out: Any) -> list[list[Any] | None]:
        """For each output, the tensors that `out` gives. None leaves them to the operator."""
        names = [output.name for output in self.outputs]
        if out is None:
            return [None] * len(names)
        if isinstance(out, dict):
            if unknown := set(out) - set(names):
                raise TypeError(f"{self} has no output '{min(unknown)}'")
            return [self.tensors_of(p, out[p.name]) if p.name in out else None for p in self.outputs]
        values = out if len(names) > 1 else [out]
        if not isinstance(values, (list, tuple)) or isinstance(values, Spec) or len(values) != len(names):
            raise TypeError(f"{self} needs {len(names)} items in `out`, or a dict of some")
        return [None if v is None else self.tensors_of(p, v) for p, v in zip(self.outputs, values, strict=True)]

    def spec_of(self, target: Any) -> Tensor:
        if not (isinstance(target, (Spec, np.ndarray)) or is_torch(target)):
            raise TypeError(f"`out` takes arrays or ascsim.Spec(shape), not {type(target).__name__}")
        return describe(Spec(target.shape, target.dtype))

    def count_of(self, output: Parameter, inputs: Side) -> int:
        """A dynamic output has as many tensors as the first dynamic input."""
        if output.presence != "dynamic":
            return 1
        for parameter, tensors in zip(self.inputs, inputs, strict=True):
            if parameter.presence == "dynamic":
                return len(tensors)
        raise TypeError(f"{self} cannot tell how many tensors {output.name} has: list them in `out`")
