"""The module of src/tools/python/module.cpp. Paths and flags go as bytes."""

import enum
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
# A dtype's name or "", a shape, and the values.
Tensor: TypeAlias = tuple[str, tuple[int, ...], Array | None]
Side: TypeAlias = list[list[Tensor]]
RawParameter: TypeAlias = tuple[str, Literal["required", "optional", "dynamic"], list[str]]
RawNote: TypeAlias = tuple[str, int, str]
RawFinding: TypeAlias = tuple[str, Literal["error", "warning"], str, int, str, str, str, int, list[RawNote], str]

version: str

def installation() -> bytes: ...

# What --json wrote: its findings, and how many launches it lists.
def read_document(path: bytes, /) -> tuple[list[RawFinding], int]: ...

class Step(enum.Enum):
    plan = 0
    run = 1
    profile = 2

class Run:
    @property
    def predicted_us(self) -> float: ...
    def json(self) -> str: ...
    def text(self) -> str: ...
    def page(self) -> str: ...
    def files(self) -> list[tuple[str, bytes]]: ...

class Called:
    completed: bool
    refusal: str
    printed: str
    def findings(self) -> list[RawFinding]: ...
    # The values are bytes, and None unless the call completed.
    def outputs(self) -> list[list[tuple[str, list[int], Array | None]]]: ...
    def run(self) -> Run | None: ...

class Caller:
    soc: str
    def __init__(
        self,
        folder: bytes,
        name: str,
        soc: str,
        flags: list[bytes],
        checks: bool | None,
        allowed: list[str],
        strict: bool | None,
        timeout: float | None,
        threads: int | None,
        seed: int | None,
        /,
    ) -> None: ...
    def prototype(self) -> tuple[str, list[RawParameter], list[RawParameter], list[tuple[str, bool, object]]]: ...
    def call(
        self,
        step: Step,
        on_main_thread: bool,
        inputs: Side,
        outputs: Side,
        given: list[bool],
        values: list[object],
        in_place: Sequence[tuple[int, int]],
        /,
    ) -> Called: ...
    # None until a source is edited. Then a folder that stands for /, the project's own folder, and the copy's flags.
    def copy_of_sources(self) -> tuple[bytes, bytes, list[bytes]] | None: ...
    def tiling(self, called: Called, /) -> tuple[int, int, int, bytes, list[tuple[str, str]]]: ...
    def options(self, inputs: Side, outputs: Side, given: list[bool], values: list[object], /) -> list[str]: ...
