"""NpuExtension, for setuptools."""

import os
from typing import Any

from torch.utils.cpp_extension import CppExtension

from torch_npu._backend import PACKAGE, TOOLKIT

PYTORCH_NPU_INSTALL_PATH = str(PACKAGE)


def NpuExtension(name: str, sources: list[str], *args: Any, **kwargs: Any) -> Any:
    """A CppExtension that can use torch_npu and ACL.

    Unless CC or CXX name a compiler, it is built by `ascsim cc`, which precompiles PyTorch's headers and keeps objects.
    """
    if "CC" not in os.environ and "CXX" not in os.environ:
        os.environ["CC"] = os.environ["CXX"] = str(TOOLKIT / "bin/bisheng")
    for key, ours in {
        "include_dirs": [PACKAGE / "include", PACKAGE / "include/third_party/acl/inc"],
        "library_dirs": [PACKAGE / "lib"],
        "libraries": ["torch_npu"],
    }.items():
        kwargs[key] = [*kwargs.get(key, []), *map(str, ours)]  # type: ignore[call-overload]
    return CppExtension(name, sources, *args, **kwargs)
