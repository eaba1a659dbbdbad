"""`ascsim profile`, its files, and the stand-ins for the vendor's profilers."""

import csv
import html
import json
import re
import shutil

import pytest
from conftest import ROOT

SCALE = ROOT / "tests" / "e2e" / "profile" / "scale.asc"
TILES, TILE_KIB, BLOCKS = 8, 32, 4

# Uses the page as a reader would, and leaves what it saw in the document.
PROBE = """<script>
const canvas = byId("detail"), box = canvas.getBoundingClientRect(), seen = {};
const pixels = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
const colours = new Set(new Uint32Array(pixels.buffer));
const style = getComputedStyle(document.documentElement);
const asPixel = (hex) => parseInt("ff" + hex.trim().slice(1).match(/../g).reverse().join(""), 16);
seen.pipes = PIPES.filter((name) => name !== "scalar" && colours.has(asPixel(style.getPropertyValue("--" + name))));
seen.tips = [];
for (let x = 0; x < box.width; x += 3) {
  canvas.dispatchEvent(new PointerEvent("pointermove", {clientX: box.left + x, clientY: box.top + 60}));
  if (!byId("tooltip").hidden) seen.tips.push(byId("tooltip").textContent);
}
seen.whole = timeline.view();
canvas.dispatchEvent(new WheelEvent("wheel", {deltaY: -120, clientX: box.left + 400, clientY: box.top + 30}));
seen.zoomed = timeline.view();
seen.source = byId("source").textContent;
seen.injected = byId("injected") !== null;
seen.charts = document.querySelectorAll("#load g, #roofline circle").length;
seen.time = document.querySelector(".card b").textContent;
byId("launches").querySelectorAll("tr")[2].click();
seen.other_time = document.querySelector(".card b").textContent;
document.body.append(html("output", {}, JSON.stringify(seen)));
</script>"""


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def only(folder, pattern):
    (path,) = folder.glob(pattern)
    return path


def test_the_terminal_and_the_files_agree(ascsim):
    text = ascsim("profile", SCALE, "--out", "a b/out", "--json", "result.json").stdout
    out = ascsim.folder / "a b" / "out"
    (launch,) = ascsim.read_json("result.json")["launches"]
    (row,) = rows_of(out / "op_summary.csv")
    assert float(row["Task Duration(us)"]) == pytest.approx(launch["predicted_us"], abs=1e-5)
    assert (row["Op Name"], row["Block Num"], row["Task Type"]) == ("scale", str(BLOCKS), "AI_VECTOR_CORE")
    assert row["OP State"].startswith("predicted")
    assert f"{launch['predicted_us']:.2f} us predicted" in text
    assert re.search(r"kernel\(us\) +vector\(us\) +scalar\(us\) +mte2\(us\) +mte3\(us\)", text)
    assert re.search(r"mte2 +DataCopy +\S*scale.asc:29", text)
    assert re.search(rf"at {2 * TILE_KIB << 10} +2 x {TILE_KIB << 10} bytes +\S*scale.asc:26", text)
    note = (out / "predictions.txt").read_text()
    assert row["aic_icache_miss_rate"] == "0"
    assert "aic_icache_miss_rate" in note
    assert "aiv_vec_time" not in note

    trace = json.loads((out / "trace.json").read_text())
    assert "prediction" in trace["otherData"]["note"]
    events = trace["traceEvents"]
    loads = {(e["pid"], e["tid"]) for e in events if e["name"] == "thread_name" and e["args"]["name"] == "mte2"}
    copies = [e["args"] for e in events if e["ph"] == "X" and (e["pid"], e["tid"]) in loads]
    assert sum(copy["instructions"] for copy in copies) == TILES * BLOCKS
    assert sum(copy["busy_us"] for copy in copies) / BLOCKS == pytest.approx(float(row["aiv_mte2_time(us)"]), rel=0.01)

    again = ascsim("profile", SCALE, "--versus", out).stdout
    assert re.search(r"total\(us\) .* same", again)


@pytest.mark.skipif(shutil.which("chromium") is None, reason="needs chromium")
def test_the_report_works_in_a_browser_and_text_stays_text(ascsim):
    ascsim.write("<i>算子.asc", SCALE.read_text(encoding="utf-8").replace("\n", "\r\n").encode("gbk"))
    text = ascsim("profile", "<i>算子.asc", "--versus=-DBUFFERS=1", "--out", "out").stdout
    single, double = map(float, re.search(r"total\(us\) +(\S+) +(\S+)", text).groups())
    assert double < single
    page = (ascsim.folder / "out" / "report.html").read_text(encoding="utf-8")
    assert not re.search(r"\b(src|href)=|url\(|@import", page)

    probed = ascsim.write("probed.html", page.replace("</body>", PROBE + "</body>"))
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--window-size=1200,900"]
    dom = ascsim.start(["chromium", *flags, "--user-data-dir=browser", "--dump-dom", probed.as_uri()]).stdout
    seen = json.loads(html.unescape(re.search(r"<output>(.*)</output>", dom).group(1)))
    assert seen["pipes"] == ["vector", "mte2", "mte3"]
    assert any(tip.startswith("Muls at <i>算子.asc:33 · vector") for tip in seen["tips"])
    assert seen["whole"] == pytest.approx([0, single], abs=1e-3)
    assert 0 < seen["zoomed"][0] < seen["zoomed"][1] < seen["whole"][1]
    assert '</script><!-- <b id="injected">两倍</b> @data@' in seen["source"]
    assert not seen["injected"]
    assert seen["charts"] == BLOCKS + 1
    assert float(seen["time"].split()[0]) == pytest.approx(double, abs=0.01)
    assert float(seen["other_time"].split()[0]) == pytest.approx(single, abs=0.01)


def test_an_operator_project_is_profiled_at_a_shape(ascsim):
    project = ROOT / "examples" / "sub"
    text = ascsim("profile", project, "--shape", "8,2048", "--dtype", "float16", "--out", "out").stdout
    assert re.search("Limit +start-up", text)
    (row,) = rows_of(ascsim.folder / "out" / "op_summary.csv")
    assert (row["Input Shapes"], row["Input Data Types"]) == ("8,2048;8,2048", "FLOAT16;FLOAT16")
    assert float(row["aiv_vec_time(us)"]) > 0
    assert "unknown line" not in (ascsim.folder / "out" / "trace.json").read_text()
    assert "--shape" in ascsim("profile", project, "--shape", "M,8", "--json", "result.json", status=2).stderr
    assert ascsim.read_json("result.json")["verdict"] == "fail"


def test_the_vendors_commands_write_their_folders(ascsim):
    ascsim.write('=1+1,".asc', SCALE.read_bytes())
    ascsim.shell("""
        bisheng '=1+1,".asc' --npu-arch=dav-2201 -DLAUNCHES=2 -o demo
        msprof --output=all --application="./demo 'an argument'"
        msopprof --output first demo
        msprof op --output=both --launch-count=5 --kernel-name='other|sca' ./demo
        msopprof simulator --soc-version=Ascend910B1 --core-id=1 --output=simulated ./demo
    """)
    first, second = rows_of(only(ascsim.folder, "all/PROF_*/mindstudio_profiler_output/op_summary_*.csv"))
    assert all(first.values())
    assert second["Task Start Time(us)"] == first["Task Duration(us)"]

    capture = only(ascsim.folder, "first/OPPROF_*")
    assert rows_of(capture / "OpBasicInfo.csv")[0]["Task Duration(us)"] == first["Task Duration(us)"]
    blocks = rows_of(capture / "Memory.csv")
    assert [(row["block_id"], row["sub_block_id"]) for row in blocks] == [(str(i), "vector0") for i in range(BLOCKS)]
    assert {(row["GM_to_UB_datas(KB)"], row["aic_time(us)"]) for row in blocks} == {(str(TILES * TILE_KIB), "NA")}
    assert "aiv_icache_miss_rate" in (capture / "predictions.txt").read_text()
    assert len(list(ascsim.folder.glob("both/OPPROF_*/scale/[01]/PipeUtilization_*.csv"))) == 2

    simulated = only(ascsim.folder, "simulated/OPPROF_*/simulator")
    assert sorted(path.name for path in simulated.iterdir()) == ["core1.veccore0", "core1.veccore1", "trace.json"]
    calls = rows_of(simulated / "core1.veccore0" / "core1.veccore0_instr_exe.csv")
    (muls,) = [row for row in calls if (row["instr"], row["pipe"]) == ("Muls", "VECTOR")]
    assert (muls["call_count"], muls["detail"]) == (str(TILES), "'=1+1,\".asc:33")


def test_wrong_calls_are_named_and_lose_nothing(ascsim):
    earlier = ascsim.write("out/report.html", "earlier")
    assert "no kernel" in ascsim("profile", "--out", "out", "--", "true", status=2).stderr
    assert "--out" in ascsim("profile", SCALE, "--out", earlier, status=2).stderr
    assert "'missing'" in ascsim("profile", SCALE, "--versus", "missing", status=2).stderr
    assert "operator project" in ascsim("profile", SCALE, "--shape", "8", status=2).stderr
    assert "'many'" in ascsim("msopprof", "--launch-count=many", "true", status=2).stderr
    assert earlier.read_text() == "earlier"


def test_idle_cores_do_not_hide_the_limiting_pipe(ascsim):
    # One core runs two blocks, so the others idle for much of the time.
    text = ascsim("profile", SCALE, "-DBLOCKS=49", "--no-check", "--out", "out").stdout
    profile = ascsim.read_json("out/profiles.jsonl")
    (slowest,) = [core for core in profile["cores"] if len(core["blocks"]) == 2]
    assert f"for {max(slowest['busy_us']) / profile['task_us']:.0%} of the time on the slowest vector core" in text
