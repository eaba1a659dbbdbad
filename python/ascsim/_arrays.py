"""NumPy arrays and PyTorch tensors, to and from the native module. PyTorch is used only if the caller has loaded it."""

from __future__ import annotations

import sys
from functools import cache
from importlib import import_module
from operator import index
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ascsim._findings import Error

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ascsim._native import Array, Tensor


class Spec(NamedTuple):
    """A tensor without its values. The dtype is a name, NumPy's or PyTorch's; an output may leave it out."""

    shape: Sequence[int]
    dtype: Any = None


def is_torch(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, getattr(sys.modules["torch"], "Tensor", ()))


def has_dtype(value: object) -> bool:
    return hasattr(value, "dtype") or hasattr(value, "__array__")


def address_of(value: Any) -> int | None:
    """Of an array's first element."""
    if is_torch(value):
        return int(value.data_ptr())
    return value.ctypes.data if isinstance(value, np.ndarray) else None


@cache
def name_of(dtype: Any) -> str:
    if dtype is None or isinstance(dtype, str):
        return dtype or ""
    text = str(dtype)
    return text.removeprefix("torch.") if text.startswith("torch.") else np.dtype(dtype).name


@cache
def numpy_dtype(name: str) -> np.dtype[Any]:
    if name in np.sctypeDict:
        return np.dtype(name)
    try:
        scalar: type[np.generic] = getattr(import_module("ml_dtypes"), name + "fnu" * (name == "float8_e8m0"))
    except ImportError:
        raise Error(f"NumPy has no {name}: install ml_dtypes, or pass PyTorch tensors") from None
    except AttributeError:
        raise Error(f"NumPy has no {name}") from None
    return np.dtype(scalar)


def describe(value: Any) -> Tensor:
    """Copies only what is not laid out as the device needs it."""
    if isinstance(value, Spec):
        return name_of(value.dtype), tuple(map(index, value.shape)), None
    if is_torch(value):
        if value.device.type != "cpu":
            raise Error(f"ascsim takes tensors on the CPU, and one is on {value.device}")
        flat = value.detach().resolve_conj().resolve_neg().contiguous().view(-1)
        # A single element may have any stride, which a view of its bytes does not allow.
        data = flat.as_strided(flat.shape, (1,)).view(sys.modules["torch"].uint8).numpy()
        return name_of(value.dtype), tuple(value.shape), data
    return describe_array(value)


def describe_array(value: object) -> Tensor:
    array = np.asarray(value)
    dtype, flags = array.dtype, array.flags
    if dtype.hasobject or dtype.kind in "SU":
        raise TypeError(f"expected an array of numbers, not {type(value).__name__} of {dtype}")
    if not (flags.c_contiguous and flags.aligned and dtype.isnative):
        array = np.array(array, dtype.newbyteorder("="), order="C")
    return name_of(dtype), array.shape, array.ravel().view(np.uint8)


def wrap(dtype: str, shape: list[int], data: Array, *, torch: bool) -> Any:
    """An output over its bytes."""
    if not torch:
        return np.ndarray(shape, numpy_dtype(dtype), data)
    module = sys.modules["torch"]
    if not hasattr(module, dtype):
        raise Error(f"PyTorch has no {dtype}")
    if data.size == 0:
        return module.empty(shape, dtype=getattr(module, dtype))
    return module.from_numpy(data).view(getattr(module, dtype)).view(shape)


def fill(target: Any, dtype: str, shape: list[int], data: Array) -> Any:
    """Copies an output into the caller's array."""
    if is_torch(target):
        target.detach().copy_(wrap(dtype, shape, data, torch=True))
    else:
        np.copyto(target, wrap(dtype, shape, data, torch=False))
    return target
