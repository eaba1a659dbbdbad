"""Compares the operator with PyTorch's own product."""

import importlib

import torch
import torch_npu  # noqa: F401

importlib.import_module("scale_ops")
x = torch.randn(7, 1001)
torch.testing.assert_close(torch.ops.example.scale(x.npu(), 2.5).cpu(), x * 2.5)
print("scale is right")
