"""Choosing and describing a device."""

import contextlib
import ctypes
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import torch

from torch_npu import _backend

__all__ = [
    "current_device",
    "device",
    "device_count",
    "get_device_name",
    "get_device_properties",
    "init",
    "is_available",
    "is_bf16_supported",
    "is_initialized",
    "set_device",
    "synchronize",
]

Device: TypeAlias = torch.device | str | int | None

# Of aclrtDevAttr.
_CUBE_CORES, _VECTOR_CORES, _MEMORY_BYTES, _L2_BYTES = 102, 201, 301, 302


@dataclass(frozen=True)
class DeviceProperties:
    name: str
    total_memory: int
    cube_core_num: int
    vector_core_num: int
    L2_cache_size: int


def index_of(device: Device) -> int:
    if isinstance(device, int):
        return device
    named = torch.device(device or "npu")
    if named.type != "npu":
        raise ValueError(f"expected an npu device, and got {named}")
    return current_device() if named.index is None else int(named.index)


def init() -> None:
    """The device starts with its first tensor."""


def is_available() -> bool:
    return True


def is_initialized() -> bool:
    return True


def is_bf16_supported() -> bool:
    return True


def device_count() -> int:
    count = ctypes.c_uint32()
    _backend.count_devices(count)
    return count.value


def current_device() -> int:
    return int(_backend.device())


def set_device(device: Device) -> None:
    if not _backend.set_device(index_of(device)):
        raise RuntimeError(f"there is no device npu:{index_of(device)}; there are {device_count()}")


@contextlib.contextmanager
def device(device: Device) -> Iterator[None]:
    earlier = current_device()
    set_device(device)
    try:
        yield
    finally:
        set_device(earlier)


def get_device_name(device: Device = None) -> str:
    return str(_backend.chip_name().decode())


def get_device_properties(device: Device = None) -> DeviceProperties:
    def figure(attribute: int) -> int:
        value = ctypes.c_int64()
        _backend.describe_device(index_of(device), attribute, ctypes.byref(value))
        return value.value

    return DeviceProperties(get_device_name(), *map(figure, (_MEMORY_BYTES, _CUBE_CORES, _VECTOR_CORES, _L2_BYTES)))


def synchronize(device: Device = None) -> None:
    """Raises RuntimeError with the errors that were found since the last synchronisation."""
    _backend.raise_errors(_backend.synchronize(-1))
