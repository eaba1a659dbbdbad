"""Findings, crashes and hangs. The interpreter that runs these tests is the one that has to survive them."""

import pickle
import signal
import subprocess
import threading
import time
from pathlib import Path

import ascsim
import numpy as np
import pytest

ENDLESS_LOOP, LOST_TAIL, CLEARS_INPUT, RAW_STORE_TO_INPUT, PASSES_INPUT, TRUSTS_WORKSPACE = range(7, 13)
X = np.arange(64, dtype=np.float32)


def source_line(finding):
    return Path(finding.file).read_text().splitlines()[finding.line - 1]


@pytest.mark.parametrize(
    ("fault", "rule", "message", "line"),
    [
        (2, "crash", "null pointer", "kNullPointer"),
        (3, "crash", "overflowed its stack", ""),
        (4, "crash", "by zero", "kDivision"),
        (5, "assertion", "Trap", "kTrap"),
        (6, "crash", "no allocation", "kFarOverrun"),
    ],
)
def test_a_kernel_that_crashes_is_an_exception(unchecked, fault, rule, message, line):
    with pytest.raises(ascsim.FindingsError, match=message) as raised:
        unchecked(X, fault)
    finding = raised.value.findings[0]
    assert (finding.rule, finding.severity, finding.kernel, raised.value.outputs) == (rule, "error", "unruly", None)
    assert line in source_line(finding)
    np.testing.assert_array_equal(unchecked(X), X)


@pytest.mark.parametrize(("fault", "message"), [("divide", "by zero"), ("null", "null pointer")])
def test_a_tiling_function_that_crashes_is_an_exception(row_sum, fault, message):
    with pytest.raises(ascsim.FindingsError, match=f"the tiling function .*{message}") as raised:
        row_sum(np.ones((2, 5), np.int32), fault)
    assert f'"{fault}"' in source_line(raised.value.findings[0])
    assert row_sum(np.ones((2, 5), np.int32)).tolist() == [5, 5]


@pytest.mark.parametrize("length", [64, 1 << 19])
def test_findings_have_fields_and_keep_the_result(unruly, length, capfd):
    x = np.arange(length, dtype=np.float32)
    for _ in range(2):
        with pytest.raises(ascsim.FindingsError) as raised:
            unruly(x, LOST_TAIL)
        error = pickle.loads(pickle.dumps(raised.value))
        (finding,) = error.findings
        assert (finding.rule, finding.count) == ("unwritten-output", 1)
        assert "DataCopyPad(target" in source_line(finding) and "tail" in finding.notes[0].message
        assert str(error).startswith(f"{finding.file}:{finding.line}: error: in the output y, no kernel wrote 64 of")
        np.testing.assert_array_equal(error.outputs, [*x[:-16], *[np.nan] * 16])
    assert capfd.readouterr().err == ""


@pytest.fixture(scope="module")
def unchecked(root):
    return ascsim.load(root / "tests/python/project", "Unruly", check=False)


@pytest.mark.parametrize("length", [64, 1 << 19])
@pytest.mark.parametrize(("fault", "line"), [(CLEARS_INPUT, "DataCopyPad(target"), (RAW_STORE_TO_INPUT, "kRawStore")])
def test_a_store_to_an_input_is_an_error_and_never_reaches_the_array(unruly, unchecked, length, fault, line):
    x = np.ones(length, np.float32)
    for op in (unruly, unchecked):
        with pytest.raises(ascsim.FindingsError, match="the input x") as raised:
            op(x, fault)
        (finding,) = raised.value.findings
        assert finding.rule == "input-modified"
        assert line in source_line(finding)
        assert (x == 1).all()
    assert (unruly(x, fault, out=x) == 1).all()


def test_a_store_past_an_input_leaves_its_neighbour_alone(unchecked):
    rows = np.ones((2, 1 << 19), np.float32)
    unchecked(rows[0], PASSES_INPUT)
    assert (rows == 1).all()


@pytest.mark.parametrize("length", [64, 1 << 20])
def test_the_workspace_starts_as_poison(unruly, unchecked, length):
    x = np.ones(length, np.float32)
    assert np.isnan(unchecked(x, TRUSTS_WORKSPACE)).all()
    with pytest.raises(ascsim.FindingsError, match=r"\[uninitialized-read\]"):
        unruly(x, TRUSTS_WORKSPACE)


def test_each_operator_keeps_its_own_settings(unruly, root):
    project = root / "tests/python/project"
    with pytest.warns(ascsim.FindingWarning) as caught:
        ascsim.load(project, "Unruly", allow="unwritten-output")(X, LOST_TAIL)
    assert (caught[0].message.finding.severity, caught[0].filename) == ("warning", __file__)
    assert ascsim.load(project, "Unruly", check=False)(X, LOST_TAIL)[1] == 1
    with pytest.raises(ascsim.FindingsError):
        unruly(X, LOST_TAIL)


def test_other_threads_run_until_a_kernel_times_out(root):
    op = ascsim.load(root / "tests/python/project", "Unruly", timeout=0.5)
    op(X)
    ticks, done = [], threading.Event()

    def tick():
        while not done.wait(0.001):
            ticks.append(time.monotonic())

    thread = threading.Thread(target=tick)
    thread.start()
    start = time.monotonic()
    with pytest.raises(ascsim.FindingsError, match=r"\[timeout\]"):
        op(X, ENDLESS_LOOP)
    done.set()
    thread.join()
    assert any(start + 0.1 < at < start + 0.5 for at in ticks)


SCRIPT = """
import faulthandler, signal, sys, ascsim, numpy as np
signal.signal(signal.SIGINT, signal.default_int_handler)
op, x = ascsim.load(sys.argv[1], "Unruly"), np.ones(8, np.float32)
op(x)
faulthandler.enable()
try:
    op(x, 2)
except ascsim.FindingsError:
    pass
try:
    print("looping", flush=True)
    op(x, 7)
except KeyboardInterrupt:
    print("interrupted", op(x).sum())
"""


def test_ctrl_c_stops_a_kernel_and_findings_leave_the_exit_status_alone(root, python):
    command = [*python, "-c", SCRIPT, root / "tests/python/project"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "looping\n"
            time.sleep(0.5)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=60) == ("interrupted 8.0\n", "")
        finally:
            process.kill()
    assert process.returncode == 0


def test_a_refusal_has_what_the_tiling_printed(root):
    picky = ascsim.load(root / "tests/e2e/projects/guessed", "Picky")
    for dtype, length, said in [(np.float16, 4, "no halves yet"), (np.float32, 3, "odd")]:
        with pytest.raises(ascsim.RefusedError, match=said):
            picky.tiling(np.ones(length, dtype), np.ones(length, dtype))


def test_a_tiling_sees_values_only_where_the_host_shares_memory(root):
    x, seven = np.ones(4, np.float32), np.full(4, 7, np.int32)
    with pytest.raises(ascsim.FindingsError, match="ValueDepend"):
        ascsim.load(root / "tests/e2e/projects/guessed", "Peeks").tiling(x, seven)
    peeks = ascsim.load(root / "tests/e2e/projects/guessed", "Peeks", soc="ascend310b")
    assert peeks.tiling(x, seven).blocks == 1
    with pytest.raises(ascsim.RefusedError):
        peeks.tiling(x, seven + 1)
