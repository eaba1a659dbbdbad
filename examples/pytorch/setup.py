"""Builds the kernel with bisheng, and the binding as an NpuExtension."""

import subprocess

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension
from torch_npu.utils.cpp_extension import NpuExtension

subprocess.run(["bisheng", "--npu-arch=dav-2201", "-fPIC", "-c", "scale.asc", "-o", "scale.o"], check=True)
setup(
    name="scale_ops",
    ext_modules=[NpuExtension("scale_ops", ["binding.cpp"], extra_objects=["scale.o"], depends=["scale.o"])],
    cmdclass={"build_ext": BuildExtension.with_options(use_ninja=False)},
)
