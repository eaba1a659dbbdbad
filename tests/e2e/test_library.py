"""What users' programs link and include, and the layers behind it."""

import re

from conftest import BUILD, ROOT

LIBRARY = BUILD / "lib/libascsim.so"


def test_the_library_holds_no_compiler_and_no_tool(ascsim):
    symbols = ascsim.start(["nm", "--demangle", LIBRARY]).stdout
    assert "ascsim::machine::" in symbols
    assert not re.findall(r"ascsim::(?:compiler|tune|batch|gen|test|jobs|report|cli)::", symbols)
    assert "projects" not in ascsim.start(["readelf", "--dynamic", LIBRARY]).stdout


def test_no_fast_thread_local_variable_is_local_to_its_file(ascsim):
    """The gold linker would misplace it: see stored_bytes."""
    relocations = re.findall(r"R_\w+_(?:TPOFF|TPREL)\w* +(.*)", ascsim.start(["readelf", "-Wr", LIBRARY]).stdout)
    assert relocations and all("ascsim" in target and "_GLOBAL__N" not in target for target in relocations)


def test_a_users_header_may_have_the_name_of_one_of_ours(ascsim):
    for name in ("memory/pipe.h", "vector/mask.h", "language/types.h", "cube/mmad.h"):
        ascsim.write(f"mine/{name}", "#error not this one")
    ascsim.write("a.cpp", '#include "kernel_operator.h"\n#if __has_include("sync/flags.h")\n#error visible\n#endif')
    ascsim.shell('c++ -std=c++17 -fsyntax-only -Imine -I"$ASCEND_HOME_PATH/include" a.cpp')


def test_an_include_against_the_layers_is_refused(ascsim):
    script = ROOT / "cmake/build/check_layers.cmake"
    check = ["cmake", f"-DROOT={ascsim.folder}", f"-DRULES={BUILD}/generated/layers.cmake", "-P", script]
    ascsim.write("src/sim/check/a.cpp", '#include "sim/isa/visit.h"\n#include "base/text.h"\n')
    ascsim.start(check)
    for line in ('#include "sim/machine/core.h"', "#  include <tools/tune/log.h>", '#include "../machine/core.h"'):
        ascsim.write("src/sim/check/a.cpp", line)
        assert "sim/check may use only" in " ".join(ascsim.start(check, status=1).stderr.split())
