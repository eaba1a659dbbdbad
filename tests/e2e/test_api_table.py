"""The API table, the list of what is missing, and the page made from them."""

import re

import pytest
from conftest import BUILD, ROOT

TABLES = "".join(table.read_text().split("\n", 1)[1] for table in ROOT.glob("data/api/*.csv"))
TYPED = {line.split(",")[0] for line in TABLES.splitlines() if line and not line.startswith("#")}


def names_in(file):
    return set(re.sub(r"\[.*\]", "", (ROOT / "data/api" / file).read_text()).split())


def test_the_reference_page_is_current(ascsim):
    assert ascsim("api", "--markdown").stdout == (ROOT / "docs/api.md").read_text()


def test_no_name_is_on_two_lists():
    assert not names_in("missing.txt") & (TYPED | names_in("untyped.txt"))


def test_every_row_of_the_table_is_named_in_a_test():
    tested = {word for source in ROOT.glob("tests/*/*.[chp]*") for word in re.findall(r"\w+", source.read_text())}
    assert {name for name in TYPED if name.split("::")[-1] not in tested} == set()


def test_the_lists_agree_with_the_headers(ascsim):
    headers = [
        "ascsim/api/intrinsics/intrinsics.h",
        "acl/acl.h",
        "acl/acl_rt_compile.h",
        "c_api/asc_simd.h",
        "lib/matmul_intf.h",
        "simt_api/cooperative_groups.h",
        "tiling/tiling_api.h",
        "tiling/context/context_builder.h",
    ]
    ascsim.write("all.cpp", "".join(f'#include "{header}"\n' for header in headers))
    text = ascsim.start(
        ["c++", "-E", "-D__NPU_ARCH__=3510", f"-I{BUILD}/share/ascsim/toolkit/include", "all.cpp"]
    ).stdout
    words, called = set(re.findall(r"\w+", text)), set(re.findall(r"(\w+)\(", text))
    assert names_in("untyped.txt") - words == set()
    assert names_in("missing.txt") & called == set()
    # Only a listed intrinsic makes the driver include them.
    sections = re.findall(r'^# \d+ ".*/intrinsics/.*\n((?:(?!#).*\n)*)', text, re.MULTILINE)
    intrinsics = set(re.findall(r"(?:void|int64_t)\s+(\w+)\(", "".join(sections)))
    assert "vadd" in intrinsics
    assert intrinsics - names_in("untyped.txt") == set()


def test_a_name_without_types_is_found(ascsim):
    assert ascsim("api", "vadd").stdout.startswith("vadd is implemented (compiler intrinsics)\n\nvadd(__ubuf__ T* dst")
    assert "asc_copy_l12l0a_trans" in ascsim("api", "l12l0a").stdout


@pytest.mark.parametrize("statement", ["AscendC::Conv3D<float> conv;", "using namespace AscendC; Conv3D<float> conv;"])
def test_a_missing_api_is_one_line(ascsim, statement):
    ascsim.write("k.asc", f'#include "kernel_operator.h"\n__global__ __vector__ void k() {{\n{statement}\n}}\n')
    message = ascsim("cc", "-c", "k.asc", status=2).stderr
    assert re.fullmatch(r"k.asc:3: error: ascsim does not implement Conv3D \(.*\) \[not-implemented\]\n", message)


def test_a_misspelt_name_keeps_the_compilers_message(ascsim):
    ascsim.write("k.asc", '#include "kernel_operator.h"\n__global__ __vector__ void k() { AscendC::GetBlokIdx(); }\n')
    assert "GetBlockIdx" in ascsim("cc", "-c", "k.asc", status=2).stderr
