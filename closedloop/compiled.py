"""How the hot path is compiled."""

import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import platformdirs

Record: TypeAlias = Any
"""One row of a structured array. Compiled code reads its fields as attributes."""
Array: TypeAlias = Any
"""An array inside compiled code."""

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},  # NaN keeps its meaning: unknown
    "_nrt": False,  # kernels allocate nothing, so they need not count references
}


def kernel(function: F) -> F:
    """Compile a function that only other compiled functions call."""
    return cast(F, numba.njit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, **_OPTIONS))


def entry(*argument_types: Any) -> Callable[[F], F]:
    """Compile a function that Python calls: at import, for these types alone, so never during a run.

    It must come after the kernels that it calls.
    """

    def compile_now(function: F) -> F:
        usual_folder = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = _cache_folder(Path(inspect.getfile(function)).parent)
        try:
            return cast(F, numba.njit([argument_types], cache=True, **_OPTIONS)(function))
        finally:
            numba.config.CACHE_DIR = usual_folder

    return compile_now


def rows_of(dtype: Any) -> Any:
    return numba.from_dtype(dtype)[::1]


@functools.cache
def _cache_folder(package: Path) -> str:
    """numba notices a change only in a function's own file, so name its cache after all that it can inline."""
    here = Path(__file__)
    sources = [here, here.with_name("records.py"), here.with_name("lens.py"), *sorted(package.glob("*.py"))]
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()
    return str(platformdirs.user_cache_path("closedloop") / f"{package.name}-{digest[:16]}")
