"""Runs the fuzzers in turn, each for so much CPU time. What they learn, and what fails, stays in build/fuzz."""

import argparse
import os
import re
import resource
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "fuzz"
LONGEST_INPUT = 1500
# Short stacks for allocations make it faster.
SANITIZERS = {"ASAN_OPTIONS": "malloc_context_size=2:quarantine_size_mb=16", "UBSAN_OPTIONS": "print_stacktrace=1"}
LITERAL = re.compile(rb'"((?:[^"\\\n]|\\.)*)"')

# The files that each fuzzer's seeds are cut from.
SEEDS = {
    "sources": ["examples/**/CMake*", "examples/**/op_*/*.cpp", "tests/**/op_*/*", "tests/tune/tune_test.cpp"],
    "json": ["examples/**/*.json", "tests/fuzz/seeds/json.txt"],
    "arguments": ["tests/e2e/test_*.py", "tests/utility/debug_test.cpp", "tests/fuzz/seeds/arguments.txt"],
    "records": ["tests/compiler/compiler_test.cpp", "tests/fuzz/seeds/records.txt"],
    "batch": ["tests/fuzz/seeds/batch.txt"],
    "calibration": ["data/socs/costs/*.fit.json", "tests/fuzz/seeds/calibration.txt"],
}


def literals(text: bytes) -> list[bytes]:
    return [re.sub(rb'\\(["\\])', rb"\1", found).replace(b"\\n", b"\n") for found in LITERAL.findall(text)]


def seeds(name: str) -> list[bytes]:
    """Whole files, their paragraphs, and the strings in tests."""
    pieces = []
    for path in (path for pattern in SEEDS[name] for path in sorted(ROOT.glob(pattern))):
        text = path.read_bytes()
        pieces += literals(text) if "test" in path.stem else [text, *re.split(rb"\n\n(?! )", text)]
    return [piece + b"\n" for piece in pieces if 3 < len(piece) < LONGEST_INPUT]


def dictionary(name: str) -> str:
    """The short strings in the sources under test."""
    sources = (BUILD / f"{name}.sources").read_text().split(";")
    words = {word for source in sources for word in literals(Path(source).read_bytes()) if 1 < len(word) < 32}
    words = {word for word in words if not word.endswith(b".h") and b"{}" not in word}
    return "".join('"' + "".join(f"\\x{byte:02x}" for byte in word) + '"\n' for word in sorted(words))


def fuzz(name: str, seconds: int) -> bool:
    folder = BUILD / name
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(name)):
        (folder / "corpus" / f"seed-{number}").write_bytes(seed)
    (folder / "dictionary").write_text(dictionary(name))
    options = [f"-max_len={LONGEST_INPUT}", "-dict=dictionary", "-timeout=30", "-close_fd_mask=3"]
    options += ["-verbosity=0", "-print_funcs=0", "-print_final_stats=1", "-detect_leaks=0"]
    print(f"fuzzing {name} for {seconds} seconds of CPU time", flush=True)
    command = [str(BUILD / f"fuzz_{name}"), *options, "corpus"]
    limit = (seconds, resource.RLIM_INFINITY)
    process = subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, "ASCSIM_CACHE_DIR": str(folder / "cache"), **SANITIZERS},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, limit),
        check=False,
    )
    return process.returncode == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("names", nargs="*", metavar="|".join(SEEDS))
    arguments = parser.parse_args()
    failed = [name for name in arguments.names or SEEDS if not fuzz(name, arguments.seconds)]
    sys.exit(f"failed: {', '.join(failed)}" if failed else 0)
