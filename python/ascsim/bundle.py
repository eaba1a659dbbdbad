"""Builds one bundle and compares it with its reference, for `ascsim batch` (src/tools/batch/bundles.cpp).

It runs as a script with a request in JSON, and writes lines of JSON to descriptor 3: a stage as each begins, and last
the outcome. docs/batch.md describes bundles.
"""

import ast
import ctypes
import importlib
import json
import os
import re
import runpy
import subprocess
import sys
import sysconfig
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

SOURCES = ("project_json_src", "host_tiling_src", "host_operator_src", "kernel_src", "python_bind_src", "model_src")
MODULE = "custom_ops_lib"
DEFAULT_TOLERANCE = 1e-4


class Outcome(Exception):
    def __init__(self, verdict: str, message: str = "", **more: Any) -> None:
        self.keys = {"verdict": verdict, "message": message, **more}


def post(**keys: Any) -> None:
    os.write(3, json.dumps(keys).encode() + b"\n")


def last_words(error: BaseException) -> str:
    return traceback.format_exception_only(error)[-1].strip()


def run_tool(*words: str | Path) -> None:
    ran = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    if ran.returncode != 0:
        raise Outcome("build-failure", ran.stdout)


class Bundle:
    """The strings of a bundle. They are compiled as lines of its file, so that errors and findings point there."""

    def __init__(self, path: Path) -> None:
        self.path = path
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        # A model's answer has prose around its code.
        if fenced := re.search(r"^```\w*\n(.*?^kernel_src\b.*?)^```", text, re.DOTALL | re.MULTILINE):
            text = "\n" * text.count("\n", 0, fenced.start(1)) + fenced[1]
        self.strings: dict[str, Any] = {}
        try:
            tree = ast.parse(text, path)
            exec(compile(tree, path, "exec"), self.strings)
        except Exception as error:
            raise Outcome("build-failure", f"it is no valid Python: {error}") from None
        if missing := [name for name in SOURCES if not isinstance(self.strings.get(name), str)]:
            raise Outcome("build-failure", f"it has no string {', '.join(missing)}")
        self.lines = {ast.unparse(at.targets[0]): at.value.lineno for at in tree.body if isinstance(at, ast.Assign)}

    def write(self, name: str, file: Path, before: str = "") -> None:
        place = f"#line {self.lines.get(name, 1)} {json.dumps(str(self.path), ensure_ascii=False)}\n"
        file.write_text(before + place + self.strings[name] + "\n", encoding="utf-8", errors="surrogateescape")

    def model(self) -> Any:
        names = dict(self.strings)
        try:
            exec(compile("\n" * (self.lines.get("model_src", 1) - 1) + names["model_src"], self.path, "exec"), names)
            return names["ModelNew"]
        except Exception as error:
            raise Outcome("build-failure", f"its model does not load: {last_words(error)}") from None


class Builder:
    def __init__(self, request: dict[str, Any], folder: Path) -> None:
        from torch_npu import _backend

        self.request, self.folder = request, folder
        self.package = folder / "vendors/customize"
        self.helper = _backend.PACKAGE / "include/ascsim/torch/op_api.h"
        self.compiler = [str(_backend.TOOLKIT / "bin/ascsim"), "cc", "-x", "c++", "-fPIC", *_backend.compile_flags()]
        self.compiler += [f"-I{sysconfig.get_path('include')}", f"-I{_backend.PACKAGE}/include"]
        self.compiler += [f"-DTORCH_EXTENSION_NAME={MODULE}"]
        self.libraries = [*_backend.link_flags(), "-ltorch_python"]

    def precompile(self) -> None:
        run_tool(*self.compiler, "-c", self.helper, "-o", self.folder / "helper.o")

    def build(self, bundle: Bundle) -> None:
        with ThreadPoolExecutor(2) as pool:
            for half in [pool.submit(self.build_operator, bundle), pool.submit(self.build_binding, bundle)]:
                half.result()

    def build_operator(self, bundle: Bundle) -> None:
        prototype, project, ascsim = self.folder / "prototype.json", self.folder / "project", self.compiler[0]
        prototype.write_text(bundle.strings["project_json_src"], encoding="utf-8")
        soc = self.request["soc"]
        run_tool(ascsim, "msopgen", "gen", "-i", prototype, "-c", f"ai_core-{soc}", "-lan", "cpp", "-out", project)
        name = next(project.glob("op_kernel/*.cpp")).stem
        for generated in project.glob("op_*/*.h"):
            generated.unlink()
        bundle.write("host_tiling_src", project / f"op_host/{name}_tiling.h")
        bundle.write("host_operator_src", project / f"op_host/{name}.cpp")
        bundle.write("kernel_src", project / f"op_kernel/{name}.cpp")
        run_tool(ascsim, "install", project, "--soc", soc, "--install-path", self.folder, *self.request["flags"])

    def build_binding(self, bundle: Bundle) -> None:
        source = self.folder / "op.cpp"
        (self.folder / "pytorch_npu_helper.hpp").symlink_to(self.helper)
        bundle.write("python_bind_src", source, before="#include <torch/extension.h>\n")
        run_tool(*self.compiler, "-shared", source, *self.libraries, "-o", self.folder / f"{MODULE}.so")

    def load(self) -> None:
        sys.path.insert(0, str(self.folder))
        try:
            ctypes.CDLL(str(self.package / "op_api/lib/libcust_opapi.so"))
            importlib.import_module(MODULE)
        except (OSError, ImportError, RuntimeError) as error:
            raise Outcome("build-failure", f"it does not load: {error}") from None


class Comparison:
    """The reference runs on the CPU. Both models start from one seed, and so have the same weights."""

    def __init__(self, request: dict[str, Any], model: Any) -> None:
        self.request, self.model = request, model

    def seeded(self, function: Any, *arguments: Any) -> Any:
        import torch

        torch.manual_seed(self.request["seed"])
        return function(*arguments)

    def run(self) -> Outcome:
        import torch

        try:
            reference = runpy.run_path(self.request["reference"])
            settings = self.seeded(reference["get_init_inputs"])
            groups = self.seeded(reference.get("get_input_groups") or (lambda: [reference["get_inputs"]()]))
            golden = self.seeded(reference["Model"], *copied(settings, "cpu"))
            expected = [self.seeded(golden, *copied(inputs, "cpu")) for inputs in groups]
        except Exception as error:
            raise Outcome("unjudged", f"the reference fails: {last_words(error)}") from None

        post(stage="while its model ran", built=True)
        model = self.seeded(self.model, *copied(settings, "cpu")).to("npu")
        predictions = []
        for inputs, wanted in zip(groups, expected, strict=True):
            case = " ".join(str(list(value.shape)) for value in inputs if isinstance(value, torch.Tensor))
            start, end = torch.npu.Event(enable_timing=True), torch.npu.Event(enable_timing=True)
            arguments = copied(inputs, "npu")
            start.record()
            got = self.seeded(model, *arguments)
            end.record()
            if difference := self.difference(got, wanted):
                return Outcome("wrong-result", difference, case=case)
            predictions.append({"case": case, "predicted_us": start.elapsed_time(end) * 1000})
        if not any(prediction["predicted_us"] for prediction in predictions):
            return Outcome("unjudged", "its model launched no kernel")
        return Outcome("pass", predictions=predictions)

    def difference(self, got: Any, wanted: Any) -> str:
        import torch

        rtol, atol = (DEFAULT_TOLERANCE if self.request[key] is None else self.request[key] for key in ("rtol", "atol"))
        try:
            torch.testing.assert_close(
                copied(got, "cpu"), wanted, rtol=rtol, atol=atol, equal_nan=True, check_stride=False
            )
        except (AssertionError, TypeError) as error:
            return " ".join(str(error).split())
        return ""


def copied(value: Any, device: str) -> Any:
    import torch

    if isinstance(value, list | tuple):
        return [copied(item, device) for item in value] if isinstance(value, list) else tuple(copied([*value], device))
    return value.to(device, copy=True) if isinstance(value, torch.Tensor) else value


def judge(request: dict[str, Any], folder: Path) -> Outcome:
    try:
        import torch
        import torch_npu  # noqa: F401

        builder = Builder(request, folder)
        builder.precompile()
    except (ImportError, Outcome) as error:
        reason = error.keys["message"] if isinstance(error, Outcome) else error
        return Outcome("unjudged", f"a bundle needs a Python with PyTorch and its own headers: {reason}")
    post(stage="while it was built", built=False)
    bundle = Bundle(Path(request["bundle"]))
    builder.build(bundle)
    builder.load()
    model = bundle.model()
    post(stage="while its reference ran", built=True)
    if not Path(request["reference"]).is_file():
        return Outcome("unjudged", "it has no reference: name a file or a folder with --ref")
    try:
        with torch.no_grad():
            return Comparison(request, model).run()
    except Outcome:
        raise
    except Exception as error:
        return Outcome("crash", f"its model raised {last_words(error)}", output=traceback.format_exc())


def main() -> None:
    sys.path.pop(0)  # Our own modules must not hide the user's.
    try:
        outcome = judge(json.loads(sys.argv[1]), Path(tempfile.mkdtemp()))
    except Outcome as early:
        outcome = early
    post(**outcome.keys)


if __name__ == "__main__":
    main()
