"""`ascsim gen`, and the walk through docs/operators.md."""

import json
import re

import pytest
from conftest import ROOT

GEN = ["gen", "-c", "ai_core-Ascend910B1", "-lan", "cpp"]
PLAIN = {
    "op": "ScaleV2",
    "input_desc": [{"name": "x", "param_type": "required", "format": ["ND", "ND"], "type": ["float16", "float32"]}],
    "output_desc": [{"name": "y", "param_type": "required", "format": ["ND", "ND"], "type": ["bfloat16", "bfloat16"]}],
    "attr": [
        {"name": "axes", "param_type": "optional", "type": "list_int", "default_value": [1, -2]},
        {"name": "gain", "param_type": "optional", "type": "float", "default_value": 0.25},
        {"name": "mode", "param_type": "optional", "type": "string", "default_value": '中"'},
    ],
}
RESPELLED = """{"op": "ScaleV2", "作者": 1, // 注释
 "input_desc": {"name": "x", "format": "ND", "type": ["half", "FP32"]},
 "output_desc": [{"name": "y", "type": "bf16"}],
 "attr_desc": [{"name": "axes", "param_type": "optional", "type": "listInt", "default_value": "[1, -2]"},
               {"name": "gain", "param_type": "OPTIONAL", "type": "float", "default_value": "2.5e-1"},
               {"name": "mode", "param_type": "optional", "type": "str", "default_value": "中\\""}]}"""


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes().replace(bytes(folder), b"") for path in files}


def test_the_manual_leads_from_a_prototype_to_a_passing_test(ascsim):
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/operators.md").read_text(), re.DOTALL))
    result = ascsim.shell(script)
    assert re.findall(r"^(PASS|FAIL|exit status 1)", result.stdout, re.MULTILINE) == [
        "PASS",
        "FAIL",
        "exit status 1",
        "PASS",
        "PASS",
    ]
    assert "warning" not in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_every_spelling_and_encoding_gives_the_same_project(ascsim, encoding):
    ascsim.write("plain.json", json.dumps([PLAIN]))
    ascsim.write("算子 原型.json", RESPELLED.replace("\n", "\r\n").encode(encoding))
    ascsim(*GEN, "-i", "plain.json", "-out", "a")
    ascsim.shell("msopgen gen -i '算子 原型.json' -f pytorch -c ai_core-ascend910b -lan cpp -out b")
    assert tree(ascsim.folder / "a") == tree(ascsim.folder / "b")
    host = (ascsim.folder / "a/op_host/scale_v2.cpp").read_text()
    for text in ["{ge::DT_BF16, ge::DT_BF16}", "ListInt({1, -2})", "Float(0.25f)", r'String("\344\270\255\042")']:
        assert text in host


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{"op": "A",\n  "output_desc": [}]', "op.json:2:19: malformed JSON"),
        ('{"op": "../A"}', "op.json:1:8: '../A' cannot be a name"),
        ('{"op": "Xor"}', "'xor' is reserved"),
        ('{"op": "A", "output_desc": [\n{"name": "y", "type": ["fp17"]}]}', 'op.json:2:24: "type" must be'),
        ('{"op": "A", "output_desc": [{"name": "y", "type": "int8,half", "format": "ND,ND,ND"}]}', "lists 2 types"),
        ('{"op": "A", "output_desc": [{"name": "y", "type": "int8"}, {"name": "Y", "type": "int8"}]}', "used twice"),
        ('{"op": "A\\u001b[2J"}', r"'A\x1b[2J' cannot be a name"),
        ("[" * 100_000, "nest 32 deep"),
        (" " * (3 << 20), "2 MiB at most"),
    ],
    ids=range(9),
)
def test_a_bad_prototype_is_refused_and_nothing_is_written(ascsim, text, message):
    ascsim.write("op.json", text)
    assert message in ascsim(*GEN, "-i", "op.json", "-out", "out", status=2).stderr
    assert not (ascsim.folder / "out").exists()


def test_nothing_is_overwritten_and_an_operator_can_be_added(ascsim):
    ascsim.write("op.json", json.dumps([PLAIN, {**PLAIN, "op": "GRUCell"}]))
    ascsim(*GEN, "-i", "op.json", "-op", "ScaleV2", "-out", "p")
    ascsim.write("p/CMakeLists.txt", "mine")
    before = tree(ascsim.folder / "p")
    for mode in "01":
        assert "overwrites nothing" in ascsim(*GEN, "-i", "op.json", "-out", "p", "-m", mode, status=2).stderr
    assert tree(ascsim.folder / "p") == before
    ascsim(*GEN, "-i", "op.json", "-op", "GRUCell", "-out", "p", "-m", "1")
    after = tree(ascsim.folder / "p")
    assert before.items() <= after.items()
    assert "op_kernel/gru_cell.cpp" in after


def test_a_starter_with_every_kind_of_tensor_passes_on_a_chip_without_datacopypad(ascsim):
    inputs = [
        {"name": "x", "type": "int64"},
        {"name": "bias", "type": "float", "param_type": "optional"},
        {"name": "masks", "type": "bool", "param_type": "dynamic"},
    ]
    outputs = [{"name": "y", "type": "int64"}, {"name": "flags", "type": "int8", "param_type": "optional"}]
    ascsim.write("op.json", json.dumps({"op": "Mixed", "input_desc": inputs, "output_desc": outputs}))
    ascsim("gen", "-i", "op.json", "-c", "ai_core-Ascend310P3", "-out", "p")
    ascsim("test", "p", "--ref", "x, 0 * masks[0]", "--shape", "50021", "--json", "r.json")
    assert ascsim.read_json("r.json")["findings"] == []
