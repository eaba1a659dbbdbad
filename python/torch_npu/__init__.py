"""ascsim's stand-in for torch_npu: the device `npu` on stock PyTorch, with memory and kernels that ascsim checks."""

from typing import Any

import torch

from torch_npu import _backend, _recurrent, npu, utils

__all__ = ["get_npu_format", "npu", "npu_format_cast", "utils"]
__version__ = torch.__version__.split("+")[0] + "+ascsim"

_FORMAT_NCHW, _FORMAT_ND, _FORMAT_NCDHW = 0, 2, 30

torch.utils.rename_privateuse1_backend("npu")
_backend.load()
torch.ops.ascsim.use_generator(npu.default_generator)
torch._register_device_module("npu", npu)
torch.utils.generate_methods_for_privateuse1_backend(for_storage=True)
_recurrent.register()


def get_npu_format(tensor: torch.Tensor) -> int:
    return _FORMAT_ND


def npu_format_cast(tensor: torch.Tensor, acl_format: int) -> torch.Tensor:
    if acl_format not in (_FORMAT_NCHW, _FORMAT_ND, _FORMAT_NCDHW):
        raise NotImplementedError(f"ascsim does not implement npu_format_cast to the private format {acl_format}")
    return tensor


def __getattr__(name: str) -> Any:
    raise AttributeError(f"ascsim does not implement torch_npu.{name}")
