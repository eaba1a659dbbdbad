"""Findings, and the exceptions of the package."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from collections.abc import Sequence

    from ascsim._native import RawFinding


@dataclass(frozen=True)
class Note:
    """The other line of a conflict, or the likely repair."""

    file: str
    line: int
    message: str


@dataclass(frozen=True)
class Finding:
    """A broken rule, at the operator's own line. `file` is empty if that is unknown."""

    rule: str
    severity: Literal["error", "warning"]
    file: str
    line: int
    message: str
    kernel: str
    core: str
    count: int
    notes: tuple[Note, ...]
    text: str = field(repr=False, compare=False)

    def __str__(self) -> str:
        """As the command prints it."""
        return self.text


def finding_of(raw: RawFinding) -> Finding:
    return Finding(*raw[:8], tuple(Note(*note) for note in raw[8]), raw[9].rstrip("\n"))


class Error(Exception):
    """Anything that ascsim cannot do, such as a call with dtypes that the operator does not register."""


class BuildError(Error):
    """The host code or a kernel does not compile. The message is the compiler's."""


class RefusedError(Error):
    """The operator's shape inference or tiling function returned an error."""


class FindingsError(Error):
    """The call broke a rule, crashed or ran out of time.

    `findings` has the errors first, and then the warnings. `outputs` is what the call would have returned, or None
    if the kernel did not run to its end.
    """

    def __init__(self, findings: Sequence[Finding], outputs: Any = None) -> None:
        self.findings = sorted(findings, key=lambda finding: finding.severity != "error")
        self.outputs = outputs
        super().__init__("\n".join(map(str, self.findings)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.findings, self.outputs)


class FindingWarning(UserWarning):
    """A finding that is no error."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding)
        self.finding = finding
