"""The example's operator on two streams, and its predicted time."""

import importlib

import torch
import torch_npu  # noqa: F401

importlib.import_module("scale_ops")


def twice_on_two_streams(wait):
    first, second = torch.npu.current_stream(), torch.npu.Stream()
    y = torch.ops.example.scale(torch.ones(100).npu(), 2)
    if wait:
        second.wait_stream(first)
    with torch.npu.stream(second):
        z = torch.ops.example.scale(y, 2)
    torch.npu.synchronize()
    return z.cpu()


def milliseconds(length):
    x = torch.ones(length).npu()
    start, end = torch.npu.Event(enable_timing=True), torch.npu.Event(enable_timing=True)
    start.record()
    torch.ops.example.scale(x, 2)
    end.record()
    return start.elapsed_time(end)


if twice_on_two_streams(wait=True).eq(4).all():
    print("ordered")
if 0 < milliseconds(100) < milliseconds(1 << 20):
    print("longer takes longer")
try:
    twice_on_two_streams(wait=False)
except RuntimeError as error:
    if "stream-race" in str(error):
        print("raced")
