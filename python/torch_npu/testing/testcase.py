"""The base class of torch_npu's tests."""

import unittest
from typing import Any

import numpy as np
import torch

import torch_npu


def _array(value: Any) -> Any:
    if not isinstance(value, torch.Tensor):
        return np.asarray(value)
    value = value.detach().cpu()
    return (value.float() if value.dtype == torch.bfloat16 else value).numpy()


class TestCase(unittest.TestCase):
    precision = 1e-5

    def setUp(self) -> None:
        torch.manual_seed(0)

    def tearDown(self) -> None:
        torch_npu.npu.synchronize()

    def assertRtolEqual(
        self,
        x: Any,
        y: Any,
        prec: float = 1e-4,
        prec16: float = 1e-3,
        auto_trans_dtype: bool = False,
        message: str | None = None,
    ) -> None:
        """Floats must agree to `prec`, or `prec16` if they have 16 bits, either absolutely or relatively.

        As with torch_npu, that same share of the elements may differ more. Other types must be equal.
        """
        if isinstance(x, list | tuple) and isinstance(y, list | tuple):
            super().assertEqual(len(x), len(y), message)
            for left, right in zip(x, y, strict=True):
                self.assertRtolEqual(left, right, prec, prec16, auto_trans_dtype, message)
            return
        narrow = any(getattr(one, "dtype", None) in (torch.bfloat16, torch.float16, np.float16) for one in (x, y))
        left, right = _array(x), _array(y)
        super().assertEqual(left.shape, right.shape, message)
        if not auto_trans_dtype:
            super().assertEqual(left.dtype, right.dtype, message)
        if left.dtype.kind not in "fc":
            np.testing.assert_array_equal(left, right, message or "")
            return
        tolerance = prec16 if narrow else prec
        scale = np.maximum(1, np.maximum(np.abs(left), np.abs(right)).astype(np.float64))
        with np.errstate(invalid="ignore"):
            close = np.abs(left.astype(np.complex128) - right) / scale <= tolerance
        wrong = int(np.sum(~(close | (left == right) | (np.isnan(left) & np.isnan(right)))))
        if wrong > left.size * tolerance:
            self.fail(message or f"{wrong} of {left.size} elements differ by more than {tolerance}")

    def assertEqual(self, first: Any, second: Any, prec: Any = None, message: str | None = None) -> None:
        """Tensors and arrays must agree to `prec`."""
        if isinstance(prec, str):
            prec, message = None, prec
        if not any(isinstance(one, torch.Tensor | np.ndarray) for one in (first, second)):
            return super().assertEqual(first, second, message)
        tolerance = self.precision if prec is None else prec
        np.testing.assert_allclose(_array(first), _array(second), rtol=0, atol=tolerance, err_msg=message or "")


def run_tests() -> None:
    unittest.main()
