"""Fixtures that run the built `ascsim` in a temporary folder."""

import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ASCSIM_BUILD_DIR", ROOT / "build"))
SANITIZED = "TSAN_OPTIONS" in os.environ  # Both sanitizer presets set that.
SECONDS = 1200  # For one command. It ends a hang, and is far above what the slowest takes on a busy machine.


class Ascsim:
    """Calling it runs `ascsim ARGUMENTS...` in `folder`, and returns the CompletedProcess."""

    def __init__(self, folder):
        self.folder = folder
        self.path = BUILD / "bin" / "ascsim"
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("ASCSIM_")}
        self.environment["ASCSIM_REFERENCE"] = os.environ.get("ASCSIM_REFERENCE", "")
        # The tests share a cache, so that headers are precompiled once.
        self.environment["ASCSIM_CACHE_DIR"] = str(BUILD / "tests" / "cache")

    def __call__(self, *arguments, status=0, env=None):
        """Asserts the exit status, unless `status` is None."""
        return self.start([self.path, *arguments], status, env)

    def shell(self, script, status=0):
        """Runs a bash script inside `ascsim env`."""
        return self.start(["bash", "-ec", f'eval "$("$0" env)"\n{script}', self.path], status)

    def start(self, command, status=0, env=None):
        result = subprocess.run(
            [str(word) for word in command],
            cwd=self.folder,
            env={**self.environment, **(env or {})},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=SECONDS,
            check=False,
        )
        assert status is None or result.returncode == status, result.stdout + result.stderr
        return result

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read_json(self, name):
        return json.loads((self.folder / name).read_text())


@pytest.fixture
def ascsim(tmp_path):
    return Ascsim(tmp_path)
