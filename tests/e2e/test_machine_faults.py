"""A fault of the machine is nobody's verdict, and a damaged cache heals."""

import json
import os
import resource
import shutil
import subprocess

import pytest
from batches import operators
from conftest import SANITIZED

BATCH = ["batch", "a", "--ref", "reference.py:golden", "--shape", "999", "--dtype", "fp32", "--out", "results.jsonl"]

# It does what the file `fault` says in place of preprocessing the project's kernel or host code.
COMPILER = """#!/bin/sh
case "$*" in *-E*op_kernel*) . "$(dirname "$0")/fault";; esac
[ -e "$(dirname "$0")/broken" ] && echo "cc1plus: 致命错误" && exit 1
exec g++ "$@"
"""


def last_result(ascsim):
    return json.loads((ascsim.folder / "results.jsonl").read_text().splitlines()[-1])


def test_a_batch_blames_no_candidate_for_the_machine(ascsim):
    operators.write_project(ascsim.folder / "a", 0)
    compiler = ascsim.folder / "my-g++"
    compiler.write_text(COMPILER)
    compiler.chmod(0o755)
    ascsim.environment["ASCSIM_CXX"] = str(compiler)
    for fault in [
        "kill -KILL $$",
        "kill -TERM $PPID",
        "echo 'g++: fatal error: Killed signal terminated program cc1plus'; exit 1",
        "echo 'k.cpp:9:1: fatal error: error writing to /tmp/t: No space left on device'; exit 1",
        "echo 'g++: fatal error: vfork: Resource temporarily unavailable'; exit 1",
        "echo 'k.cpp:1:10: fatal error: k.h: Too many open files'; exit 1",
        "touch broken",
    ]:
        ascsim.write("fault", fault)
        (ascsim.folder / "results.jsonl").unlink(missing_ok=True)
        ascsim(*BATCH, status=1)
        assert last_result(ascsim)["verdict"] == "unjudged", fault
    (ascsim.folder / "broken").unlink()
    ascsim.write("fault", '[ "$LC_ALL,$LANGUAGE" = C.UTF-8, ] || exit 1')
    ascsim(*BATCH, env={"LANGUAGE": "zh_CN", "LC_ALL": "zh_CN.UTF-8"})

    kernel = next((ascsim.folder / "a/op_kernel").glob("*.cpp"))
    kernel.write_text("#error No space left on device\n" + kernel.read_text())
    ascsim(*BATCH, status=1)
    assert last_result(ascsim)["verdict"] == "build-failure"


@pytest.mark.parametrize(("limit", "value"), [(resource.RLIMIT_FSIZE, 4096), (resource.RLIMIT_NOFILE, 10)])
def test_nor_for_its_limits(ascsim, limit, value):
    if SANITIZED and limit == resource.RLIMIT_NOFILE:
        pytest.skip("the sanitizer probes memory through a pipe, and without one it takes every object for invalid")
    operators.write_project(ascsim.folder / "a", 0)
    subprocess.run(
        [ascsim.path, *BATCH],
        cwd=ascsim.folder,
        env=ascsim.environment,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(limit, (value, value)),
        check=False,
    )
    assert last_result(ascsim)["verdict"] == "unjudged"
    ascsim(*BATCH)


def test_a_tool_that_fails_in_silence_is_named(ascsim):
    ascsim.write("a.cpp", "int main() {}")
    ascsim.write("my-g++", '#!/bin/sh\ncase "$*" in *a.cpp*) exit 3;; esac\nexec g++ "$@"\n')
    (ascsim.folder / "my-g++").chmod(0o755)
    result = ascsim("run", "a.cpp", env={"ASCSIM_CXX": str(ascsim.folder / "my-g++")}, status=2)
    assert "my-g++ failed with status 3, and said nothing" in result.stderr


def test_damaged_entries_of_the_cache_are_rebuilt(ascsim):
    cache = ascsim.folder / "cache"
    ascsim.environment |= {"ASCSIM_CACHE_DIR": str(cache), "ASCSIM_VERBOSE": "1"}
    ascsim.write("a.cpp", "int main() { return 7; }")

    def zero(path):
        status = path.stat()
        path.write_bytes(bytes(status.st_size))
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    def commands():
        return ascsim("run", "a.cpp", status=7).stderr.count("\n")

    cold, warm = commands(), commands()
    for damage in (zero, lambda path: os.truncate(path, path.stat().st_size // 2), os.unlink):
        for path in cache.glob("*/*/*"):
            if path.name != "seal":
                damage(path)
        assert commands() == cold
    # A copy, as a CI system restores one, is whole.
    shutil.copytree(cache.rename(ascsim.folder / "saved"), cache)
    assert commands() == warm < cold
