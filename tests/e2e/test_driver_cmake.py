"""Existing CMake projects inside `ascsim env`, and a moved installation."""

from pathlib import Path

CELLS = Path(__file__).parent / "driver"
KERNEL = """#include "kernel_operator.h"
#include "value.h"
extern "C" __global__ __aicore__ void fill(GM_ADDR out, int scale) { *(__gm__ int32_t*)out = VALUE * scale; }
"""


def main(header, statement):
    return f'#include "cells.h"\n{header}\nint main() {{ Cells cells; {statement}; cells.print("got"); }}'


def build(ascsim, lines, *programs, flags=""):
    ascsim.write("value.h", "#define VALUE 3")
    ascsim.write("CMakeLists.txt", f'cmake_minimum_required(VERSION 3.16)\ninclude_directories("{CELLS}")\n{lines}')
    runs = "".join(f" && build/{program}" for program in programs)
    return ascsim.shell(f"cmake -B build {flags} >&2 && cmake --build build >&2 {runs}").stdout


def test_the_asc_language(ascsim):
    launcher = "void launch(int32_t* out) { fill<<<1, 0, nullptr>>>((uint8_t*)out, ASCSIM_ARCH); }"
    ascsim.write("kernel.asc", KERNEL + launcher)
    ascsim.write("main.asc", main("void launch(int32_t*);", "launch(cells.device)"))
    project = """
        set(CMAKE_ASC_ARCHITECTURES dav-2201 CACHE STRING "")
        find_package(ASC REQUIRED)
        project(sample LANGUAGES ASC CXX)
        foreach(type STATIC SHARED)
          add_library(kernel_${type} ${type} kernel.asc)
          add_executable(${type} main.asc)
          target_link_libraries(${type} PRIVATE kernel_${type} tiling_api platform register m dl)
        endforeach()
    """
    assert build(ascsim, project, "STATIC", "SHARED") == "got 6603\n" * 2
    ascsim.write("value.h", "#define VALUE 1")
    assert ascsim.shell("cmake --build build --target STATIC >&2 && build/STATIC").stdout == "got 2201\n"


def test_the_older_routes(ascsim):
    ascsim.write("kernel.cpp", KERNEL)
    ascsim.write(
        "npu.cpp", main('#include "aclrtlaunch_fill.h"', "ACLRT_LAUNCH_KERNEL(fill)(1, nullptr, cells.device, 2)")
    )
    cpu_header = '#include "tikicpulib.h"\n#include "kernel.cpp"'
    launch = "AscendC::SetKernelMode(KernelMode::AIV_MODE); ICPU_RUN_KF(fill, 1, (uint8_t*)cells.device, 5)"
    ascsim.write("cpu.cpp", main(cpu_header, launch))
    project = """
        project(sample CXX)
        set(SOC_VERSION Ascend910B1)
        add_executable(npu npu.cpp)
        target_include_directories(npu PRIVATE $ENV{ASCEND_HOME_PATH}/include)
        include($ENV{ASCEND_HOME_PATH}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)
        ascendc_library(kernels STATIC kernel.cpp)
        target_link_libraries(npu PRIVATE kernels)
        find_package(tikicpulib REQUIRED)
        add_executable(cpu cpu.cpp)
        target_link_libraries(cpu PRIVATE tikicpulib::${SOC_VERSION} ascendcl)
    """
    assert build(ascsim, project, "npu", "cpu") == "got 6\ngot 15\n"
    assert ascsim("run", "cpu.cpp", f"-I{CELLS}").stdout == "got 15\n"
