"""torch.npu. All devices are the one emulated chip."""

from types import SimpleNamespace
from typing import Any

from torch_npu.npu.devices import *  # noqa: F403
from torch_npu.npu.memory import *  # noqa: F403
from torch_npu.npu.random import *  # noqa: F403
from torch_npu.npu.streams import *  # noqa: F403

# These choose among the built-in operators' formats and kernels, and here those run on the host.
config = SimpleNamespace(allow_internal_format=False)
matmul = SimpleNamespace(allow_hf32=False)
conv = SimpleNamespace(allow_hf32=False)


def set_compile_mode(jit_compile: bool = False) -> None:
    pass


def set_option(option: dict[str, str]) -> None:
    pass


def _is_in_bad_fork() -> bool:
    return False


def __getattr__(name: str) -> Any:
    raise AttributeError(f"ascsim does not implement torch.npu.{name}")
