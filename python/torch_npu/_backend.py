"""The native halves: ascsim's own library, and the back end that is built for this PyTorch."""

import ctypes
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import torch

PACKAGE = Path(__file__).parent
TOOLKIT = PACKAGE.parents[2]


class Memory(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint64) for name in ("allocated", "most_allocated", "reserved", "most_reserved")]


_library = ctypes.CDLL(str(TOOLKIT / "lib64/libascsim.so"))


def _function(name: str, result: Any, *parameters: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *parameters)((name, _library))


# See ascsim/host/torch/device.h.
_Stream, _Event, _Text = ctypes.c_int64, ctypes.c_void_p, ctypes.c_char_p
chip_name = _function("aclrtGetSocName", _Text)
count_devices = _function("aclrtGetDeviceCount", ctypes.c_int, ctypes.POINTER(ctypes.c_uint32))
describe_device = _function("aclrtGetDeviceInfo", ctypes.c_int, ctypes.c_uint32, ctypes.c_int, ctypes.c_void_p)
set_device = _function("ascsim_npu_set_device", ctypes.c_bool, ctypes.c_int32)
device = _function("ascsim_npu_device", ctypes.c_int32)
new_stream = _function("ascsim_npu_new_stream", _Stream)
stream = _function("ascsim_npu_stream", _Stream)
set_stream = _function("ascsim_npu_set_stream", None, _Stream)
stream_handle = _function("ascsim_npu_stream_handle", ctypes.c_void_p, _Stream)
synchronize = _function("ascsim_npu_synchronize", _Text, _Stream)
record = _function("ascsim_npu_record", None, ctypes.POINTER(_Event), _Stream, ctypes.c_bool)
destroy_event = _function("ascsim_npu_destroy_event", None, _Event)
wait = _function("ascsim_npu_wait", _Text, _Event, _Stream)
elapsed_ms = _function("ascsim_npu_elapsed_ms", ctypes.c_double, _Event, _Event)
empty_cache = _function("ascsim_npu_empty_cache", None)
memory = _function("ascsim_npu_memory", Memory, ctypes.c_bool)


def raise_errors(errors: bytes | None) -> None:
    if errors is not None:
        raise RuntimeError("ascsim found errors on the NPU:\n" + errors.decode(errors="replace"))


def _homes() -> list[Path]:
    """A conda environment may keep PyTorch's headers and libraries in its own folder."""
    return [Path(torch.__file__).parent, Path(sys.base_prefix)]


def compile_flags() -> list[str]:
    """For C++ that uses this PyTorch, and is not worth optimising."""
    home = next((home for home in _homes() if (home / "include/ATen").is_dir()), _homes()[0])
    return [
        *("-std=gnu++20" if torch.__version__ >= "2.10" else "-std=gnu++17", "-O0", "-g0", "-w"),
        f"-D_GLIBCXX_USE_CXX11_ABI={int(torch.compiled_with_cxx11_abi())}",
        *(f"-I{home}/include", f"-I{home}/include/torch/csrc/api/include"),
    ]


def link_flags() -> list[str]:
    return [*(f"-L{home}/lib" for home in _homes()), "-lc10", "-ltorch_cpu"]


def load() -> None:
    """Registers the device. For a new PyTorch that takes a build of some seconds, and later the cache has it."""
    if torch.__version__ < "2.1":
        raise ImportError(f"ascsim's torch_npu needs PyTorch 2.1 or later, and this is {torch.__version__}")
    command = [str(TOOLKIT / "bin/ascsim"), "plugin", "--for", f"{torch.__version__} {torch.version.git_version}", "--"]
    command += [*compile_flags(), *map(str, sorted(PACKAGE.glob("csrc/*.cpp"))), *link_flags()]
    built = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if built.returncode != 0:
        raise ImportError(f"ascsim cannot build its device for PyTorch {torch.__version__}:\n{built.stderr}")
    torch.ops.load_library(built.stdout)
    # The real libtorch_npu.so brings this library with it, so extensions use it without linking it.
    ctypes.CDLL("libtorch_python.so", os.RTLD_GLOBAL | os.RTLD_NOLOAD)
