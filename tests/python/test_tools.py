"""Tiling, profiles and tuning."""

import csv
import html
import json
import shutil
import subprocess

import ascsim
import numpy as np
import pytest
from references import total


def test_tiling_needs_only_shapes(scale):
    tiling = scale.tiling(ascsim.Spec((3, 64), np.float16), factor=0.25)
    assert (tiling.blocks, tiling.key, tiling["perBlock"]) == (3 * 64 // 32, 1, 32)
    assert tiling.fields == {"rank": 2, "dims": [3, 64, -1], "factor.value": 0.25, "perBlock": 32}
    assert tiling.outputs == {"y": ((3, 64), "float16")}


def test_a_profile_is_the_commands(sub, root, python, tmp_path):
    x = np.ones((8, 2048), np.float16)
    profile = sub.profile(x, x)
    assert not profile.outputs.any()
    case = [root / "examples/sub", "--shape", "8,2048", "--dtype", "float16", "--json", tmp_path / "result.json"]
    subprocess.run([*python, "-m", "ascsim", "profile", *case], check=True, capture_output=True)
    launch = json.loads((tmp_path / "result.json").read_text())["launches"][0]
    assert profile.predicted_us == pytest.approx(launch["predicted_us"])
    assert "predict" in str(profile).lower() and "predicted" in repr(profile)

    page = profile.save(tmp_path / "new/folder").read_text()
    assert html.unescape(profile._repr_html_().split('srcdoc="')[1].split('"')[0]) == page
    with (tmp_path / "new/folder/op_summary.csv").open() as file:
        assert "8,2048;8,2048" in next(csv.DictReader(file))["Input Shapes"]


def test_advice_has_fields(root):
    x = np.ones(1 << 18, np.float16)
    advice = ascsim.load(root / "tests/e2e/projects/untuned", "SmallTiles").profile(x, x).advice
    assert advice and all(item.kind and item.message for item in advice)


def test_tuning_finds_larger_tiles(root):
    op = ascsim.load(root / "tests/e2e/projects/untuned", "SmallTiles")
    x = ascsim.Spec((1 << 16,), "float16")
    cautious = op.tune(x, x, vary={"tileLength": [64, 4096]}, ref=total)
    assert (cautious.best.values, cautious.patch) == ({"tileLength": "64"}, "")
    assert cautious.candidates[-1].rejection == "other-shapes"
    tuning = op.tune(x, x, vary={"tileLength": [64, 48, 4096]}, ref=total, options=["--no-sweep"])
    assert tuning.best.values == {"tileLength": "4096"}
    assert tuning.best.predicted_us < tuning.baseline.predicted_us
    assert [candidate.values for candidate in tuning.candidates if candidate.rejection] == [{"tileLength": "48"}]
    assert "best: tileLength=4096" in str(tuning)
    with pytest.raises(ascsim.Error, match="no candidate is right"):
        op.tune(x, x, vary={"blocks": "4..8:x2"}, ref="x - y")
    with pytest.raises(TypeError, match="another process"):
        op.tune(x, x, ref=lambda x, y: x + y)


def test_tuning_is_of_the_sources_as_they_were_loaded(root, tmp_path, monkeypatch):
    project = shutil.copytree(root / "tests/e2e/projects/untuned", tmp_path / "untuned")
    op = ascsim.load(project, "SmallTiles")
    (project / "op_kernel/add_tiles.h").write_text("#error edited\n")
    monkeypatch.chdir(project)
    x = ascsim.Spec((1 << 16,), "float16")
    tuning = op.tune(x, x, vary={"tileLength": [64, 4096]}, options=["--no-sweep"])
    assert tuning.best.values == {"tileLength": "4096"}
    assert tuning.patch.startswith("--- a/op_host/adds.cpp\n+++ b/op_host/adds.cpp\n")
