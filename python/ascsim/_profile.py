"""The predicted time of a call."""

from __future__ import annotations

import html
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from os import PathLike

    from ascsim._native import Run

# Each file of a profile always starts with the same ones.
TELLING_BYTES = 10


@dataclass(frozen=True)
class Advice:
    """A change that should make the kernel faster. `gain_us` is None where the model cannot replay it."""

    kind: str
    file: str
    line: int
    message: str
    gain_us: float | None


class Profile:
    """Every time in it is a prediction of the chip's, never a measurement.

    `print` gives the tables of `ascsim profile`, and a notebook shows the report.
    """

    def __init__(self, run: Run, outputs: Any) -> None:
        self._run = run
        self.outputs = outputs
        self.predicted_us = run.predicted_us

    @cached_property
    def data(self) -> dict[str, Any]:
        """The whole profile, as a line of profiles.jsonl has it."""
        return dict(json.loads(self._run.json()))

    @property
    def advice(self) -> list[Advice]:
        """The greatest gain first."""
        return [Advice(a["kind"], a["file"], a["line"], a["message"], a.get("gain_us")) for a in self.data["advice"]]

    def html(self) -> str:
        """The report, as one page that needs no network."""
        return self._run.page()

    def save(self, folder: str | PathLike[str]) -> Path:
        """Writes the files of `ascsim profile --out`, and returns the report's path.

        Raises FileExistsError, and writes nothing, if one would replace a file that is not from an earlier profile.
        """
        files = {Path(folder, name): content for name, content in self._run.files()}
        for path, content in files.items():
            if path.is_file():
                with path.open("rb") as old:
                    start = old.read(TELLING_BYTES)
                if not content.startswith(start):
                    raise FileExistsError(f"{path} is no part of an earlier profile: name another folder, or remove it")
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        return Path(folder, "report.html")

    def __str__(self) -> str:
        return self._run.text().strip("\n")

    def __repr__(self) -> str:
        return f"<ascsim.Profile: {self.predicted_us:.2f} us predicted>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and scripts apart from the notebook's.
        return (
            '<iframe title="Predicted time" sandbox="allow-scripts" style="width:100%;height:800px;border:0" '
            f'srcdoc="{html.escape(self.html())}"></iframe>'
        )
