"""Runs every variant of the examples, and prints their predicted times, before and after.

Usage: python3 examples/compare.py [--ascsim PROGRAM] [--json FILE] [EXAMPLE...]
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
COLUMNS = {
    "kernel": "Task Duration(us)",
    "scalar": "aiv_scalar_time(us)",
    "vec": "aiv_vec_time(us)",
    "mac": "aic_mac_time(us)",
    "mte1": "aic_mte1_time(us)",
    "mte2": "aic_mte2_time(us)",
    "fixpipe": "aic_fixpipe_time(us)",
}

Times = dict[str, float]


@dataclass(frozen=True)
class Comparison:
    """The first variant is the one before. A variant with an empty name stands for each of its kernels."""

    example: str
    title: str
    variants: dict[str, list[str]]  # The arguments of `ascsim profile`.
    columns: tuple[str, ...] = ("kernel", "scalar", "vec")


def project(name: str, reference: str, length: int) -> list[str]:
    return [name, "--ref", reference, "--shape", str(length), "--dtype", "float16"]


def pipeline(tile: int) -> Comparison:
    source = ["pipeline/pipeline.asc", f"-DTILE={tile}"]
    variants = {"one buffer": [*source, "-DBUFFERS=1"], "two buffers": source, "staggered": [*source, "-DSTAGGERED=1"]}
    return Comparison("pipeline", f"Pipeline, tiles of {tile}", variants)


def matmul(*sides: str) -> Comparison:
    program = ["matmul/matmul.asc", "--soc", "dav-3510", "--", *sides]
    variants = {name: [*program, name] for name in ("plain", "window", "balanced", "best")}
    return Comparison("matmul", f"Matmul {' x '.join(sides)}", variants, ("kernel", "mac", "mte1", "mte2", "fixpipe"))


def tip(name: str) -> Comparison:
    return Comparison("tips", f"Tip {name}", {"": [f"tips/{name}.asc"]})


COMPARISONS = [
    Comparison("sub", "Sub, 1000003 halves", {"big and small cores": project("sub", "x - y", 1000003)}),
    Comparison(
        "add",
        "Add, by its tiling key",
        {"any shape, 16383": project("add", "x + y", 16383), "fixed, 16384": project("add", "x + y", 16384)},
    ),
    *map(pipeline, (256, 4096)),
    matmul("2560", "1024", "2560"),
    matmul("1024", "2048", "4096"),
    *map(tip, ("pipe_outside", "que_bind", "counter_mode", "atomic_add", "reductions")),
]


def predict(ascsim: Path, comparison: Comparison) -> Iterator[tuple[str, Times]]:
    """Ends the script if a variant is wrong or has an error finding."""
    for name, arguments in comparison.variants.items():
        with tempfile.TemporaryDirectory() as out:
            command = [str(ascsim), "profile", "--out", out, *arguments]
            done = subprocess.run(command, cwd=HERE, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                sys.exit(f"{done.stdout}{done.stderr}{comparison.title} failed: ascsim profile {' '.join(arguments)}")
            with (Path(out) / "op_summary.csv").open() as file:
                for row in csv.DictReader(file):
                    yield name or row["Op Name"], {key: float(row[COLUMNS[key]]) for key in comparison.columns}


def table(title: str, variants: dict[str, Times]) -> str:
    before = next(iter(variants.values()))
    lines = [f"{title:<30}" + "".join(f"{f'{column}(us)':>13}" for column in before) + f"{'change':>9}"]
    for name, times in variants.items():
        change = "" if times is before else f"{times['kernel'] / before['kernel'] - 1:>+9.1%}"
        lines.append(f"  {name:<28}" + "".join(f"{time:>13.2f}" for time in times.values()) + change)
    return "\n".join(lines)


def main() -> None:
    known = list(dict.fromkeys(comparison.example for comparison in COMPARISONS))
    parser = argparse.ArgumentParser(description="Predicts the time of every variant of the examples.")
    parser.add_argument("examples", nargs="*", metavar="EXAMPLE", help=f"{', '.join(known)} (all, by default)")
    parser.add_argument("--ascsim", type=Path, default=HERE.parent / "build/bin/ascsim")
    parser.add_argument("--json", type=Path, help="write the figures there too")
    options = parser.parse_args()
    if unknown := set(options.examples) - set(known):
        parser.error(f"there is no example {', '.join(sorted(unknown))}; there are {', '.join(known)}")
    if not options.ascsim.is_file():
        parser.error(f"{options.ascsim} is missing: run make, or give --ascsim")

    results = {}
    for comparison in COMPARISONS:
        if comparison.example in (options.examples or known):
            results[comparison.title] = dict(predict(options.ascsim.resolve(), comparison))
            print(table(comparison.title, results[comparison.title]), end="\n\n", flush=True)
    print("Every figure is a prediction. Every variant gave the right result, with the checks on.")
    if options.json:
        options.json.write_text(json.dumps({"format": 1, "predicted_us": results}, indent=2))


if __name__ == "__main__":
    main()
