"""The allocator's figures, in bytes."""

from torch_npu import _backend
from torch_npu.npu.devices import Device, get_device_properties

__all__ = [
    "empty_cache",
    "max_memory_allocated",
    "max_memory_reserved",
    "mem_get_info",
    "memory_allocated",
    "memory_reserved",
    "reset_max_memory_allocated",
    "reset_peak_memory_stats",
]


def empty_cache() -> None:
    _backend.empty_cache()


def memory_allocated(device: Device = None) -> int:
    return int(_backend.memory(False).allocated)


def max_memory_allocated(device: Device = None) -> int:
    return int(_backend.memory(False).most_allocated)


def memory_reserved(device: Device = None) -> int:
    return int(_backend.memory(False).reserved)


def max_memory_reserved(device: Device = None) -> int:
    return int(_backend.memory(False).most_reserved)


def reset_peak_memory_stats(device: Device = None) -> None:
    _backend.memory(True)


reset_max_memory_allocated = reset_peak_memory_stats


def mem_get_info(device: Device = None) -> tuple[int, int]:
    total = get_device_properties(device).total_memory
    return total - memory_reserved(), total
