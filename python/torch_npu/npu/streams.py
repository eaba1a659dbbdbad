"""Streams and events. Tasks run as they are submitted, and the checker knows their order on a card."""

import contextlib
import ctypes
from collections.abc import Iterator

import torch

from torch_npu import _backend
from torch_npu.npu.devices import Device, index_of

__all__ = ["Event", "Stream", "current_stream", "default_stream", "set_stream", "stream"]

_PRIVATE_USE_1 = 20  # Of c10::DeviceType.
_HOST = -1


class Stream(torch.Stream):  # type: ignore[misc]
    def __new__(cls, device: Device = None, priority: int = 0, *, stream_id: int | None = None) -> "Stream":
        number = _backend.new_stream() if stream_id is None else stream_id
        if number < 0:
            raise RuntimeError("the chip has no more streams")
        made: Stream = super().__new__(cls, stream_id=number, device_index=index_of(device), device_type=_PRIVATE_USE_1)
        return made

    @property
    def npu_stream(self) -> int:
        """The aclrtStream."""
        return int(_backend.stream_handle(self.stream_id))

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.npu_stream)

    def synchronize(self) -> None:
        _backend.raise_errors(_backend.synchronize(self.stream_id))

    def query(self) -> bool:
        self.synchronize()
        return True

    def record_event(self, event: "Event | None" = None) -> "Event":
        event = event or Event()
        event.record(self)
        return event

    def wait_event(self, event: "Event") -> None:
        event.wait(self)

    def wait_stream(self, stream: "Stream") -> None:
        self.wait_event(stream.record_event())


class Event:
    def __init__(self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False) -> None:
        self._timed = enable_timing
        self._handle = ctypes.c_void_p()
        self._destroy = _backend.destroy_event  # At exit the module may go first.

    def __del__(self) -> None:
        self._destroy(self._handle)

    def record(self, stream: Stream | None = None) -> None:
        _backend.record(self._handle, (stream or current_stream()).stream_id, self._timed)

    def wait(self, stream: Stream | None = None) -> None:
        _backend.wait(self._handle, (stream or current_stream()).stream_id)

    def synchronize(self) -> None:
        _backend.raise_errors(_backend.wait(self._handle, _HOST))

    def query(self) -> bool:
        self.synchronize()
        return True

    def elapsed_time(self, end_event: "Event") -> float:
        """The predicted time of the kernels between the two, in milliseconds."""
        if not all(event._timed and event._handle for event in (self, end_event)):
            raise RuntimeError("both events need enable_timing=True, and must have been recorded")
        return float(_backend.elapsed_ms(self._handle, end_event._handle))


def current_stream(device: Device = None) -> Stream:
    return Stream(device, stream_id=_backend.stream())


def default_stream(device: Device = None) -> Stream:
    return Stream(device, stream_id=0)


def set_stream(stream: Stream | None) -> None:
    if stream is not None:
        _backend.set_stream(stream.stream_id)


@contextlib.contextmanager
def stream(stream: Stream | None) -> Iterator[None]:
    earlier = current_stream()
    set_stream(stream)
    try:
        yield
    finally:
        set_stream(earlier)
