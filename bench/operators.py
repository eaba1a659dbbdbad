"""Writes 200 different element-wise operator projects, some of them broken on purpose, and a manifest for them.

Usage: python3 -m bench.operators FOLDER

Each line of FOLDER/manifest.jsonl has the verdict that its candidate deserves, under "_verdict".
"""

import itertools
import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

# z = last(middle(first(x, y)), alpha): each step in Ascend C, and in NumPy.
FIRST = {"Add": "x + y", "Sub": "x - y", "Mul": "x * y", "Max": "maximum(x, y)", "Min": "minimum(x, y)"}
MIDDLE = {
    "Abs": ("Abs(z, z, count)", "abs({})"),
    "Relu": ("Relu(z, z, count)", "relu({})"),
    "Exp": ("Exp(z, z, count)", "exp({})"),
    "Square": ("Mul(z, z, z, count)", "square({})"),
    "Negate": ("Muls(z, z, T(-1), count)", "-({})"),
    "PlusX": ("Add(z, z, x, count)", "({}) + x"),
    "TimesY": ("Mul(z, z, y, count)", "({}) * y"),
    "AboveY": ("Max(z, z, y, count)", "maximum({}, y)"),
}
LAST = {
    "Adds": "({}) + alpha",
    "Muls": "({}) * alpha",
    "Maxs": "maximum({}, alpha)",
    "Mins": "minimum({}, alpha)",
    "LeakyRelu": "where(({0}) > 0, {0}, ({0}) * alpha)",
}
STEPS = list(itertools.product(FIRST, MIDDLE, LAST))
HALF_TOLERANCE = 0.01  # The kernel rounds after every step.

TILING = """#pragma once

#include "ascsim/tiling/elements.h"

struct TilingData {
  ascsim::tiling::ElementSplit split;
  float alpha;
};
"""

HOST = Template("""#include <unistd.h>

#include "../op_kernel/tiling.h"
#include "register/op_def_registry.h"

$host_top
static ge::graphStatus Tile(gert::TilingContext* context) {
  $in_tiling
  const uint64_t element_bytes = ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
  const uint64_t elements = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
  auto* tiling = context->GetTilingData<TilingData>();
  const auto budget = ascsim::tiling::Budget($budget).tiles(6, element_bytes);
  tiling->split = ascsim::tiling::split_elements(elements, $cores, budget);
  tiling->alpha = *context->GetAttrs()->GetFloat(0);
  return context->SetBlockDim(tiling->split.coreNum);
}

static ge::graphStatus Infer(gert::InferShapeContext* context) {
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  $in_inference
  return ge::GRAPH_SUCCESS;
}

namespace ops {
class $name : public OpDef {
 public:
  explicit $name(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Input("y").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Output("z").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
    Attr("alpha").AttrType(OPTIONAL).Float(0.5);
    SetInferShape(Infer);
    AICore().SetTiling(Tile).AddConfig("ascend910b");
  }
};
OP_ADD($name);
}  // namespace ops
""")

KERNEL = Template("""#include "kernel_operator.h"
#include "tiling.h"

using namespace AscendC;
using T = DTYPE_X;
constexpr int32_t kBuffers = 2;

$kernel_top
extern "C" __global__ __aicore__ void $entry(GM_ADDR x_gm, GM_ADDR y_gm, GM_ADDR z_gm, GM_ADDR work, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(TilingData);
  GET_TILING_DATA(data, tiling);
  $in_kernel
  GlobalTensor<T> xs, ys, zs;
  xs.SetGlobalBuffer((__gm__ T*)x_gm);
  ys.SetGlobalBuffer((__gm__ T*)y_gm);
  zs.SetGlobalBuffer((__gm__ T*)z_gm);
  TPipe pipe;
  TQue<TPosition::VECIN, 1> x_queue, y_queue;
  TQue<TPosition::VECOUT, 1> z_queue;
  pipe.InitBuffer(x_queue, kBuffers, data.split.tileDataNum * sizeof(T));
  pipe.InitBuffer(y_queue, kBuffers, data.split.tileDataNum * sizeof(T));
  pipe.InitBuffer(z_queue, kBuffers, data.split.tileDataNum * sizeof(T));
  const ascsim::tiling::Tiles tiles = ascsim::tiling::core_tiles(data.split, GetBlockIdx());
  for (uint64_t i = 0; i < tiles.count(); ++i) {
    const int32_t count = tiles[i].count;
    const DataCopyExtParams run = {1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
    LocalTensor<T> x = x_queue.AllocTensor<T>(), y = y_queue.AllocTensor<T>();
    DataCopyPad(x, xs[tiles[i].offset], run, DataCopyPadExtParams<T>{false, 0, 0, 0});
    DataCopyPad(y, ys[tiles[i].offset], run, DataCopyPadExtParams<T>{false, 0, 0, 0});
    x_queue.EnQue(x);
    y_queue.EnQue(y);
    x = x_queue.DeQue<T>();
    y = y_queue.DeQue<T>();
    LocalTensor<T> z = z_queue.AllocTensor<T>();
    $first(z, x, y, count);
    $middle;
    $last(z, z, T(data.alpha), count);
    $after_steps
    x_queue.FreeTensor(x);
    y_queue.FreeTensor(y);
    $hand_over
    DataCopyPad(zs[tiles[i].offset], z, run);
    z_queue.FreeTensor(z);
  }
}
""")

REFERENCE = Template("""from numpy import exp, maximum, minimum, ones, square, where


def relu(x):
    return maximum(x, 0)


def golden(x, y, alpha):
    $in_reference
    return $expression
""")

SOUND = {
    "host_top": "",
    "in_tiling": "",
    "in_inference": "",
    "kernel_top": "",
    "in_kernel": "",
    "after_steps": "",
    "hand_over": "z_queue.EnQue(z);\n    z = z_queue.DeQue<T>();",
    "in_reference": "pass",
}


@dataclass(frozen=True)
class Flaw:
    verdict: str
    text: dict[str, str] = field(default_factory=dict)  # For the templates' gaps.
    options: dict[str, object] = field(default_factory=dict)  # For the manifest.


def on_load(statements: str) -> dict[str, str]:
    return {"host_top": f"static const bool loaded = [] {{ {statements} return true; }}();"}


SPIN = "for (volatile int stay = 1; stay;) {}"
HOARD = "for (;;) { char* volatile more = new char[1 << 24]; __builtin_memset(more, 1, 1 << 24); }"
DOUBLING = "#define M0\n" + "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(50)) + "#if M50 1\n#endif"
LITTLE_MEMORY: dict[str, object] = {"memory": "500M"}

FLAWS = {
    "host-syntax": Flaw("build-failure", {"in_tiling": "return;;)"}),
    "kernel-typo": Flaw("build-failure", {"after_steps": "Addz(z, z, count);"}),
    "kernel-link": Flaw("build-failure", {"kernel_top": "void Elsewhere();", "in_kernel": "Elsewhere();"}),
    "missing-header": Flaw("build-failure", {"kernel_top": '#include "imagined.h"'}),
    "kernel-crash": Flaw("crash", {"in_kernel": "__builtin_trap();"}),
    "tiling-crash": Flaw("crash", {"in_tiling": "*static_cast<volatile int*>(nullptr) = 1;"}),
    "load-crash": Flaw("crash", on_load("abort();")),
    "load-exit": Flaw("crash", on_load("exit(0);")),
    "many-forks": Flaw("crash", on_load("for (int i = 0; i < 300; ++i) if (fork() == 0) break; sleep(600);")),
    "kernel-hang": Flaw("timeout", {"in_kernel": SPIN}, {"case_timeout": 1}),
    "tiling-hang": Flaw("timeout", {"in_tiling": SPIN}, {"case_timeout": 1}),
    "load-hang": Flaw("timeout", on_load("sleep(600);"), {"timeout": 4}),
    "compiler-hang": Flaw("timeout", {"host_top": DOUBLING}, {"timeout": 2}),
    "reference-hang": Flaw("timeout", {"in_reference": "__import__('time').sleep(600)"}, {"timeout": 8}),
    "endless-output": Flaw("timeout", on_load('for (;;) puts("still here");'), {"timeout": 3}),
    "kernel-hoard": Flaw("out-of-memory", {"in_kernel": HOARD}, LITTLE_MEMORY),
    "tiling-hoard": Flaw("out-of-memory", {"in_tiling": HOARD}, LITTLE_MEMORY),
    "vast-request": Flaw("out-of-memory", {"in_tiling": "std::vector<char> all(1ULL << 50);"}),
    "compiler-hoard": Flaw("out-of-memory", {"host_top": '#include "/dev/zero"'}, LITTLE_MEMORY),
    "reference-hoard": Flaw("out-of-memory", {"in_reference": "[ones(1 << 21) for _ in range(999)]"}, LITTLE_MEMORY),
    "extra-step": Flaw("wrong-result", {"after_steps": "Adds(z, z, T(1), count);"}),
    "one-element": Flaw("wrong-result", {"after_steps": "if (tiles[i].offset == 0) Duplicate(z, T(-99), 1);"}),
    "wrong-shape": Flaw("wrong-result", {"in_inference": "context->GetOutputShape(0)->AppendDim(2);"}),
    "overflow": Flaw("error-finding", {"budget": "1 << 20", "cores": "1"}, {"shape": 1 << 20}),
    "race": Flaw("error-finding", {"hand_over": ""}),
    "idle-core": Flaw("error-finding", {"in_kernel": "if (GetBlockIdx() == 0) return;"}),
    "refusal": Flaw("refused", {"in_tiling": "return ge::GRAPH_FAILED;"}),
    "chatter": Flaw("pass", {"in_tiling": 'for (int i = 0; i < 20000; ++i) printf("%1000d\\n", i);'}),
    "daemon": Flaw("pass", {"in_tiling": "if (fork() == 0) { setsid(); if (fork() == 0) sleep(600); _exit(0); }"}),
}
NO_FLAW = Flaw("pass")


def write_project(folder: Path, number: int, flaw: Flaw = NO_FLAW) -> str:
    """Returns its reference, as an expression. The same is `golden` in its reference.py."""
    first, middle, last = STEPS[number]
    expression = LAST[last].format(MIDDLE[middle][1].format(FIRST[first]))
    entry = "_".join([first, middle, last]).lower()
    gaps = {
        **SOUND,
        "name": "".join(word.capitalize() for word in entry.split("_")),
        "entry": entry,
        "first": first,
        "middle": MIDDLE[middle][0],
        "last": last,
        "expression": expression,
        "cores": str(8 + number % 33),
        "budget": str((24 + number % 150) << 10),
        **flaw.text,
    }
    files = {
        "op_kernel/tiling.h": TILING,
        f"op_kernel/{entry}.cpp": KERNEL.substitute(gaps),
        f"op_host/{entry}.cpp": HOST.substitute(gaps),
        "reference.py": REFERENCE.substitute(gaps),
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return expression


def write_batch(folder: Path, flaws: Iterable[str | None]) -> dict[str, str]:
    """A candidate for each flaw, or a sound one for None. Returns the verdicts that they deserve, by name."""
    entries = []
    for number, kind in enumerate(flaws):
        name, flaw = f"{number:03}-{kind or 'sound'}", NO_FLAW if kind is None else FLAWS[kind]
        expression = write_project(folder / name, number, flaw)
        entry: dict[str, object] = {
            "project": name,
            "ref": "{project}/reference.py:golden" if number % 3 == 0 or "in_reference" in flaw.text else expression,
            "shape": [[1 + number, 77], [40000 + number]],
            "dtype": "float32",
            "attr": {"alpha": (1 + number % 3) / 4},
        }
        if number % 2:
            entry |= {"dtype": "float16", "rtol": HALF_TOLERANCE, "atol": HALF_TOLERANCE}
        entries.append(entry | flaw.options | {"_verdict": flaw.verdict})
    (folder / "manifest.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    return {str(entry["project"]): str(entry["_verdict"]) for entry in entries}


def write_all(folder: Path) -> dict[str, str]:
    """Every third candidate has a flaw, and each flaw comes at least twice."""
    flaws = itertools.cycle(FLAWS)
    return write_batch(folder, [next(flaws) if number % 3 == 1 else None for number in range(len(STEPS))])


if __name__ == "__main__":
    write_all(Path(sys.argv[1]))
