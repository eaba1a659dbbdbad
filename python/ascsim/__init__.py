"""Runs, checks, times and tunes Ascend C operators on a CPU.

>>> op = ascsim.load("examples/sub")
>>> z = op(x, y)
"""

from ascsim._arrays import Spec
from ascsim._findings import BuildError, Error, Finding, FindingsError, FindingWarning, Note, RefusedError
from ascsim._kernels import Kernels, load_kernels
from ascsim._loaded import Operator, Tiling, load
from ascsim._native import version as __version__
from ascsim._profile import Advice, Profile
from ascsim._prototype import Attribute, Parameter
from ascsim._tuning import Candidate, Tuning

__all__ = [
    "Advice",
    "Attribute",
    "BuildError",
    "Candidate",
    "Error",
    "Finding",
    "FindingWarning",
    "FindingsError",
    "Kernels",
    "Note",
    "Operator",
    "Parameter",
    "Profile",
    "RefusedError",
    "Spec",
    "Tiling",
    "Tuning",
    "__version__",
    "load",
    "load_kernels",
]
