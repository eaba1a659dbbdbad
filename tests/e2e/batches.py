"""What the tests of `ascsim batch` share."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import ROOT

sys.path.insert(0, str(ROOT))
from bench import operators  # noqa: E402, F401

all_200 = pytest.mark.skipif(not os.environ.get("ASCSIM_SLOW_TESTS"), reason="slow; set ASCSIM_SLOW_TESTS=1")


def start(ascsim, *arguments):
    return subprocess.Popen([ascsim.path, *map(str, arguments)], cwd=ascsim.folder, env=ascsim.environment)


def wait_until(condition, seconds=600):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def count_lines(path):
    return path.read_bytes().count(b"\n") if path.exists() else 0


def read_results(path):
    """By name. No name may come twice."""
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    results = {line["name"]: line for line in lines}
    assert len(results) == len(lines)
    return results


def verdicts(path):
    return {name: line["verdict"] for name, line in read_results(path).items()}


def processes_in(folder):
    """Those whose current folder is that one, or below it."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if (entry / "cwd").readlink().is_relative_to(folder):
                found.append((entry / "comm").read_text().strip())
        except OSError:
            continue
    return found
