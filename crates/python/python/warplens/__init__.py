"""Shows what a GPU does with a kernel's memory accesses, with no GPU.

`run` takes a Triton or Numba kernel, CUDA or PTX, and `expr` takes an index expression.
"""

import sys
from typing import Any

from ._errors import Error, Problem, UnsupportedError
from ._native import VERSION
from ._notebook import live_figures
from ._report import BulkFigures, Figures, Finding, Fix, Site, Totals
from ._result import Picture, Result
from ._run import expr, run, tensor_descriptor

__version__ = VERSION

__all__ = [
    "BulkFigures",
    "Error",
    "Figures",
    "Finding",
    "Fix",
    "Picture",
    "Problem",
    "Result",
    "Site",
    "Totals",
    "UnsupportedError",
    "expr",
    "live_figures",
    "run",
    "tensor_descriptor",
]


def load_ipython_extension(shell: Any) -> None:
    """Defines `%%warplens`. IPython calls this for `%load_ext warplens`."""
    from ._magic import register

    register(shell)


if (_ipython := sys.modules.get("IPython")) and (_shell := _ipython.get_ipython()):
    load_ipython_extension(_shell)
