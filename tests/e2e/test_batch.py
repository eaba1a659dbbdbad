"""`ascsim batch` on this machine."""

import json
import shutil
import signal

from batches import all_200, count_lines, operators, processes_in, read_results, start, verdicts, wait_until
from conftest import ROOT

BATCH = ["batch", "all/manifest.jsonl", "--out", "results.jsonl"]


def kill_and_resume(ascsim, expected, meanwhile=lambda: None):
    out = ascsim.folder / "results.jsonl"
    process = start(ascsim, *BATCH)
    try:
        wait_until(lambda: count_lines(out) >= len(expected) // 2)
        meanwhile()
    finally:
        process.kill()
    assert process.wait() == -signal.SIGKILL
    wait_until(lambda: not processes_in(ascsim.folder), seconds=10)
    before = out.read_bytes().rpartition(b"\n")[0]
    out.write_bytes(before + b"\n" + before[:70])

    assert start(ascsim, *BATCH).wait() == 1
    assert not processes_in(ascsim.folder)
    assert out.read_bytes().startswith(before)
    assert verdicts(out) == expected


def test_tells_failures_apart_and_resumes_after_a_kill(ascsim):
    flaws = [
        "daemon",
        "kernel-typo",
        "extra-step",
        "race",
        "load-crash",
        "compiler-hang",
        "tiling-hoard",
        "kernel-hang",
    ]
    expected = operators.write_batch(ascsim.folder / "all", flaws)

    def second_batch():
        assert "another batch is writing" in ascsim(*BATCH, status=2).stderr

    kill_and_resume(ascsim, expected, second_batch)
    daemon, typo, wrong, race, *_, hang = (line for _, line in sorted(read_results(ascsim.folder / BATCH[-1]).items()))
    assert (daemon["format"], daemon["built"], daemon["correct"], daemon["findings"]) == (1, True, True, [])
    assert daemon["predicted_us"] == sum(case["predicted_us"] for case in daemon["predictions"]) > 0
    assert (typo["built"], typo["correct"], typo["predicted_us"]) == (False, False, None)
    assert "Addz" in typo["message"]
    assert (wrong["built"], wrong["correct"], wrong["cases"]["failed"]) == (True, False, 2)
    assert (race["correct"], race["findings"][0]["rule"]) == (True, "pipe-race")
    assert hang["findings"][0]["file"].startswith(hang["project"] + "/op_kernel/")


def test_judges_again_only_what_changed(ascsim):
    operators.write_project(ascsim.folder / "生成 1/a", 0)
    shutil.copytree(ascsim.folder / "生成 1/a/op_kernel", ascsim.folder / "生成 1/b/op_kernel")
    out = ascsim.folder / "results.jsonl"

    def new_lines(*arguments):
        before = count_lines(out)
        ascsim(
            "batch", *arguments, "--ref", "reference.py:golden", "--shape", 999, "--dtype", "fp32", "-o", out, status=1
        )
        return sorted(
            (line["name"], line["verdict"]) for line in map(json.loads, out.read_text().splitlines()[before:])
        )

    assert new_lines("生成 1") == [("生成 1/a", "pass"), ("生成 1/b", "build-failure")]
    ascsim.write("生成 1/a/build_out/log.txt", "of no account")
    assert new_lines(ascsim.folder / "生成 1", "--timeout", 300) == []
    ascsim.write("生成 1/a/reference.py", "from helper import golden")
    assert new_lines("生成 1") == [("生成 1/a", "unjudged")]
    assert new_lines("生成 1") == []
    ascsim.write("生成 1/a/helper.py", "def golden(x, y): return x")
    assert new_lines("生成 1") == [("生成 1/a", "wrong-result")]


def test_results_of_another_build_are_judged_again(ascsim):
    operators.write_project(ascsim.folder / "a", 0)
    out = shutil.copy(ROOT / "tests/release-0.2/results.jsonl", ascsim.folder / "results.jsonl")
    old = out.read_text()
    batch = ["batch", "a", "--ref", "reference.py:golden", "--shape", 999, "--dtype", "fp32", "--out", out]
    ascsim(*batch)
    assert out.read_text().startswith(old) and count_lines(out) == 2
    assert "kept the results of 1" in ascsim(*batch).stdout

    line = json.loads(out.read_text().splitlines()[-1])
    out.write_text(json.dumps(line | {"build": "another", "verdict": "crash"}) + "\n")
    assert "another build of ascsim had judged 1" in ascsim(*batch).stdout
    assert count_lines(out) == 2


@all_200
def test_all_200_killed_halfway(ascsim):
    kill_and_resume(ascsim, operators.write_all(ascsim.folder / "all"))


@all_200
def test_all_200_straight_through(ascsim):
    expected = operators.write_all(ascsim.folder / "all")
    assert start(ascsim, *BATCH).wait() == 1
    assert not processes_in(ascsim.folder)
    assert verdicts(ascsim.folder / "results.jsonl") == expected
