"""The instructions on registers, beside the appendix's tables of edge values (chip950/README.md)."""

import csv
import itertools
from decimal import Decimal

import ml_dtypes
import numpy as np
from conftest import ROOT
from snippets import TYPES, Snippet, disagreements

STORE = "; StoreAlign(pd, d, all)"
# Their tables do not keep to IEEE 754 in the sign of a zero, nor to any other rule.
LOOSE_ZEROS = ("Sub", "Div", "LeakyRelu", "Axpy", "MulDstAdd", "MulAddDst")
# A 4-bit value is made from a wider one, or read through one.
FOUR_BITS = {
    "int4b_t": ("half", -8, 7),
    "fp4x2_e2m1_t": ("bfloat16_t", -6, 6),
    "fp4x2_e1m2_t": ("bfloat16_t", -1.75, 1.75),
}


def value_of(text, kind):
    if kind in FOUR_BITS:
        return dict(zip(("MIN", "MAX"), FOUR_BITS[kind][1:], strict=True)).get(text) or float(text)
    limits = np.iinfo(TYPES[kind]) if "int" in kind else ml_dtypes.finfo(TYPES[kind])
    if text in ("MIN", "MAX"):
        return getattr(limits, text.lower())
    return int(Decimal(text)) if "int" in kind else float(text)


def cast_code(source, result):
    how = "{RegLayout::ZERO, SatMode::UNKNOWN, MaskMergeMode::ZEROING, RoundMode::CAST_RINT}"
    start, cast = f"static constexpr CastTrait kHow = {how};", "Cast<DefaultType, DefaultType, kHow>"
    for kind in FOUR_BITS.keys() & {source, result}:
        return f"{start} RegTensor<{kind.replace('int4b', 'int4x2')}> q; {cast}(q, a, all); {cast}(d, q, all)"
    return f"{start} {cast}(d, a, all)"


def codes_of(row):
    name, _, form = row["name"].partition(" ")
    if name == "Cast":
        return [cast_code(row["type"], row["result"] or row["type"])]
    if name == "Compare":
        calls = (f"Compare<T, CMPMODE::{form}>(k, a, b, all)", f"Compares<T, CMPMODE::{form}>(k, a, *pb, all)")
        return [f"MaskReg k; {call}; Duplicate(d, 1, k)" for call in calls]
    special = {
        "Truncate": "Truncate<T, RoundMode::CAST_RINT>(d, a, all)",
        "AddC": "MaskReg k, none; Not(none, all, all); AddC(k, d, a, b, none, all)",
        "SubC": "MaskReg k; SubC(k, d, a, b, all, all)",
        "Mull": "Mull(d, a, a, b, all)" if form == "low" else "Mull(a, d, a, b, all)",
        "Reduce": f"Reduce<ReduceType::{form}>(d, a, all)",
        "ReduceDataBlock": f"ReduceDataBlock<ReduceType::{form}>(d, a, all)",
    }
    second = "*pb, " if name in ("Adds", "Muls", "Maxs", "Mins", "LeakyRelu", "Axpy", "MulsCast") else "b, "
    return [special.get(name) or f"{name}(d, a, {second * bool(row['b'])}all)"]


def edge_snippets():
    errata = {tuple(row[:-1]) for row in csv.reader((ROOT / "tests/python/chip950/errata.csv").open())}
    for row in csv.DictReader((ROOT / "tests/python/chip950/edges.csv").open()):
        name, source, result = row["name"], row["type"], row["result"] or row["type"]
        held, read = (FOUR_BITS.get(kind, [kind])[0] for kind in (source, result))
        operands = (row[key].split() or ["0"] for key in "abd")
        for a, b, d, mode in itertools.product(*operands, ("plain", "saturating")):
            if not row[mode] or errata & {(name, source, result, a, b, d, each) for each in (mode, "both")}:
                continue
            expected, saturates = value_of(row[mode], result), mode != "plain"
            # The table gives five digits, and tells the zeros apart.
            exact = "int" in read or (expected == 0 and name not in LOOSE_ZEROS)
            ulps = 0 if exact else 2e-5 / float(ml_dtypes.finfo(TYPES[read]).eps) + 1
            with np.errstate(all="ignore"):
                data = {
                    key: np.array([value_of(text, source)]).astype(TYPES[held]) for key, text in (("a", a), ("b", b))
                }
                data["d"] = np.array([value_of(d, result)]).astype(TYPES[read])
            for code in codes_of(row):
                label = ",".join((name, source, result, a, b, d, mode))
                yield Snippet(
                    "registers",
                    code + STORE,
                    lambda *_, x=expected: [x],
                    held,
                    read,
                    ulps=ulps,
                    data=data,
                    saturates=saturates,
                    wraps=not saturates,
                    label=label,
                )


def test_edge_values(tmp_path):
    assert disagreements([*edge_snippets()], tmp_path) == []


def test_arange_from_edge_values(tmp_path):
    def row(kind, start, plain, saturating=None):
        data = {"b": np.array([value_of(start, kind)], TYPES[kind])}
        for saturates, expected in enumerate((plain, plain if saturating is None else saturating)):
            lanes = np.resize(expected, 256 // data["b"].itemsize)
            code = "Arange(d, *pb)" + STORE
            yield Snippet("registers", code, lambda *_, x=lanes: x, kind, data=data, saturates=bool(saturates))

    most, largest = 65504, np.finfo(np.float32).max
    rows = [
        row("half", "inf", np.inf, most),
        row("half", "-inf", -np.inf, -most),
        row("half", "nan", np.nan, 0),
        row("half", "-0.0", np.arange(128)),
        row("half", "MAX", np.repeat([most, np.inf], [16, 112]), most),
        row("half", "MIN", np.repeat([-65504, -65472, -65440, -65408, -65376], [16, 33, 31, 33, 15])),
        *(row("float", start, float(start)) for start in ("inf", "-inf", "nan")),
        row("float", "-0.0", np.arange(64)),
        row("float", "MAX", largest),
        row("float", "MIN", -largest),
    ]
    for bits in (8, 16, 32):
        lowest = -(2 ** (bits - 1))
        rows.append(row(f"int{bits}_t", "MIN", lowest + np.arange(256)))
        rows.append(row(f"int{bits}_t", "MAX", [-lowest - 1, *(lowest + np.arange(255))]))
    assert disagreements([*itertools.chain(*rows)], tmp_path) == []
