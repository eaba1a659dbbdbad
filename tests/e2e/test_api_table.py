"""The API table, the list of what is missing, and the page made from them."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def test_the_reference_page_is_current(ascsim):
    assert ascsim("api", "--markdown").stdout == (ROOT / "docs/api.md").read_text()


def test_no_name_is_both_listed_and_missing():
    missing = set(re.sub(r"\[.*\]", "", (ROOT / "data/api/missing.txt").read_text()).split())
    listed = {line.split(",")[0] for table in ROOT.glob("data/api/*.csv") for line in table.read_text().splitlines()}
    assert not missing & listed


@pytest.mark.parametrize("statement", ["AscendC::Conv3D<float> conv;", "using namespace AscendC; Conv3D<float> conv;"])
def test_a_missing_api_is_one_line(ascsim, statement):
    ascsim.write("k.asc", f'#include "kernel_operator.h"\n__global__ __vector__ void k() {{\n{statement}\n}}\n')
    message = ascsim("cc", "-c", "k.asc", status=2).stderr
    assert re.fullmatch(r"k.asc:3: error: ascsim does not implement Conv3D \(.*\) \[not-implemented\]\n", message)


def test_a_misspelt_name_keeps_the_compilers_message(ascsim):
    ascsim.write("k.asc", '#include "kernel_operator.h"\n__global__ __vector__ void k() { AscendC::GetBlokIdx(); }\n')
    assert "GetBlockIdx" in ascsim("cc", "-c", "k.asc", status=2).stderr
