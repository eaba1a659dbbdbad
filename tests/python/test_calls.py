"""Arguments and results."""

import multiprocessing
import shutil
from concurrent.futures import ThreadPoolExecutor

import ascsim
import ml_dtypes
import numpy as np
import pytest

PRINTS, LOST_TAIL = 1, 8
LARGE = 1 << 19  # Floats that are too many for recycled memory.


def random(*shape, dtype=np.float32):
    return np.random.default_rng(shape).uniform(-2, 2, shape).astype(dtype)


@pytest.mark.parametrize("shape", [(), (1,), (0, 3), (7, 131), (LARGE + 3,)])
@pytest.mark.parametrize("dtype", [np.float16, np.float32])
def test_sub_matches_numpy(sub, shape, dtype):
    x, y = random(2, *shape, dtype=dtype)
    z = sub(x, y)
    assert (z.shape, z.dtype) == (shape, dtype)
    np.testing.assert_array_equal(z, x - y)


def test_any_layout_gives_the_same_result(sub):
    x = random(40, 30)
    unaligned = np.frombuffer(b"\0" + x.tobytes(), np.float32, offset=1).reshape(x.shape)
    for y in (np.asfortranarray(x), x[::-1], x.astype(">f4"), np.broadcast_to(x[0], x.shape), unaligned):
        np.testing.assert_array_equal(sub(y=y, x=2 * x), 2 * x - y)


def test_large_inputs_may_be_one_array_or_overlap(sub):
    x = random(LARGE + 8)
    np.testing.assert_array_equal(sub(x, x), np.zeros_like(x))
    np.testing.assert_array_equal(sub(x[8:], x[:-8]), x[8:] - x[:-8])


def test_results_outlive_later_calls(sub, unruly):
    x, large = random(100), random(LARGE)
    kept = unruly(x), unruly(large)
    sub.profile(x, x)
    np.testing.assert_array_equal(kept[0], x)
    np.testing.assert_array_equal(kept[1], large)


def test_bfloat16_keeps_its_bits(unruly):
    x = np.arange(1 << 16, dtype=np.uint16).view(ml_dtypes.bfloat16)
    y = unruly(x)
    assert y.dtype == x.dtype and y.tobytes() == x.tobytes()


def test_attributes_and_optional_inputs(scale):
    x, bias = random(2, 64)
    np.testing.assert_array_equal(scale(x), x * 2)
    np.testing.assert_array_equal(scale(x, factor=np.float32(0.5)), x * 0.5)
    np.testing.assert_array_equal(scale(x, bias, 4), x * 4 + bias)
    np.testing.assert_array_equal(scale(x, [1] * 64), x * 2 + 1)
    assert repr(scale) == "<ascsim.Operator Scale(x, bias=None, factor=2.0) -> y on Ascend910B1>"


def test_lists_of_tensors_and_values_that_the_tiling_reads(root):
    count = ascsim.load(root / "tests/project/fixture", "CountList")
    xs = [np.full((2, 3), 7, np.int32), np.full(4, 1, np.int32)]
    # It starts from 5, and adds for each tensor the step, and its rank and first element, weighted.
    assert count(xs, [100, 1000], step=10).tolist() == [5 + 2 * 10 + 100 * 3 + 1000 * 8]
    assert count(xs, [0, 1], step=10, negate=True).tolist() == [-(5 + 2 * 10 + 8)]
    with pytest.raises(ascsim.RefusedError, match="3 weights"):
        count(xs, [1, 2, 3], step=10)
    with pytest.raises(ascsim.Error, match="reads the values of weights"):
        count.tiling(xs, ascsim.Spec((2,), "int64"), step=10)


def test_an_output_in_place_of_an_input_leaves_the_callers_array_alone(root):
    move_out = ascsim.load(root / "tests/python/project", "MoveOut")
    x = random(LARGE)
    cleared, moved = move_out(x)
    assert not cleared.any()
    np.testing.assert_array_equal(moved, random(LARGE))
    np.testing.assert_array_equal(x, random(LARGE))


def test_out_gives_a_shape_or_takes_the_result(unruly):
    x, table = random(6), np.zeros((6, 2), np.float32)
    assert unruly(x, out=ascsim.Spec((2, 3))).tolist() == x.reshape(2, 3).tolist()
    unruly(x, out={"y": table[:, 1]}, lambda_=(1, 2))
    assert table.tolist() == [[0, value] for value in x]


def test_what_an_operator_prints_reaches_sys_stdout(unruly, capsys):
    for _ in range(2):
        unruly(random(8), PRINTS)
        printed = capsys.readouterr().out
        assert printed.startswith("tiling 32 bytes\n") and printed.endswith("block 0\n")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda op, x: op(), TypeError, "needs 'x'"),
        (lambda op, x: op(x, x, 1, 2), TypeError, "3 arguments at most"),
        (lambda op, x: op(x, x=x), TypeError, "'x' twice"),
        (lambda op, x: op(x, alpha=1), TypeError, "no input or attribute 'alpha'"),
        (lambda op, x: op(x, factor="2"), TypeError, "factor must be a float, not '2'"),
        (lambda op, x: op("text"), TypeError, "an array of numbers"),
        (lambda op, x: op(x, out=(64,)), TypeError, "ascsim.Spec"),
        (lambda op, x: op(x.astype(float)), ascsim.Error, "(?s)does not take x: float64.*x: float16"),
        (lambda op, x: op(ascsim.Spec((64,), "float32")), ascsim.Error, "needs the values of x"),
        (lambda op, x: op.tiling(ascsim.Spec((-1,), "float32")), ascsim.Error, r"cannot have the shape \[-1\]"),
        (lambda op, x: op.tiling(ascsim.Spec((64,))), ascsim.Error, "x needs a dtype"),
    ],
)
def test_a_wrong_call_names_its_cause(scale, call, error, message):
    with pytest.raises(error, match=message):
        call(scale, random(64))


def test_a_wrong_load_names_its_cause(root, tmp_path):
    for project, options, message in [
        (tmp_path, {}, "op_host"),
        (root / "tests/python/project", {}, "Unruly, MoveOut"),
        (root / "examples/sub", {"soc": "m1"}, "Ascend910B1"),
        (root / "examples/sub", {"allow": "everything"}, "unknown rule"),
    ]:
        with pytest.raises(ascsim.Error, match=message):
            ascsim.load(project, **options)


def test_loading_again_sees_an_edit(sub, root, tmp_path):
    project = shutil.copytree(root / "examples/sub", tmp_path / "算子 2")
    kernel = project / "op_kernel/sub_custom.cpp"
    source = kernel.read_text()
    x, y = random(2, 99)
    kernel.write_text(source.replace("Sub(", "OPERATION("))
    with pytest.raises(ascsim.BuildError, match="OPERATION"):
        ascsim.load(project)(x, y)
    kernel.write_text(source.replace("Sub(", "Add("))
    np.testing.assert_array_equal(ascsim.load(project)(x, y), x + y)
    np.testing.assert_array_equal(sub(x, y), x - y)


def test_a_loaded_operator_keeps_its_sources(root, tmp_path):
    project = shutil.copytree(root / "tests/python/project", tmp_path / "project")
    header, outside = project / "op_kernel/copy_bytes.h", tmp_path / "include/step.h"
    outside.parent.mkdir()
    outside.write_text("constexpr int64_t kStep = 32768;\n")
    (project / "op_kernel/linked.h").symlink_to(outside)
    text = header.read_text().replace("kTile = 32768", "kTile = kStep")
    header.write_text(f'#pragma once\n#include "{project}/op_kernel/linked.h"\n' + text)
    op = ascsim.load(project, "Unruly")
    header.write_text("#error edited\n")
    outside.unlink()
    x = random(64)
    np.testing.assert_array_equal(op.profile(x).outputs, x)
    with pytest.raises(ascsim.FindingsError) as raised:
        op(x, LOST_TAIL)
    finding = raised.value.findings[0]
    assert finding.file == str(header) and "DataCopyPad(target" in text.splitlines()[finding.line - 3]


def test_operators_of_two_chips_take_turns(scale, root):
    small = ascsim.load(root / "tests/project/fixture", "Scale", soc="ascend310b")
    x = random(64)
    for op in (small, scale, small):
        np.testing.assert_array_equal(op(x), x * 2)
        assert op.profile(x).data["soc"] == op.soc


def test_threads_and_forked_children_may_call(root):
    # The thread sanitizer leaves no addresses for two chips of 48 cores, and the child keeps its parent's.
    sub = ascsim.load(root / "examples/sub", soc="Ascend910B4")

    def is_right(length):
        x, y = random(2, length)
        return np.array_equal(sub(x, y), x - y)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(is_right, [100, 5000, 70000] * 8))
    answers = multiprocessing.get_context("fork").SimpleQueue()
    child = multiprocessing.get_context("fork").Process(target=lambda: answers.put(is_right(70000)))
    child.start()
    child.join(60)
    assert child.exitcode == 0 and answers.get()
