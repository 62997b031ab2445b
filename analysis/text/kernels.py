"""Compiling a build's inner loops. A first start waits for this, and later ones read the compiled code from a cache."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core import cgutils, types
from numba.extending import intrinsic


def kernel(*, fastmath: bool | set[str] = False) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Compile a loop that releases the interpreter's lock.

    Hand it every array that it needs, since one that makes arrays takes far longer to compile.
    """
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    decorate = numba.njit(cache=True, fastmath=fastmath, **options)

    def cached(function: Callable[..., Any]) -> Callable[..., Any]:
        try:
            return decorate(function)
        except RuntimeError:
            # Numba can write neither beside the code nor in the user's own cache, so this run compiles for itself.
            os.environ["NUMBA_CACHE_DIR"] = folder = tempfile.mkdtemp()
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            numba.config.reload_config()
            return decorate(function)

    return cached


def read_only(array: np.ndarray) -> np.ndarray:
    """View an array as a stored one is mapped. Numba would otherwise compile a kernel once for each."""
    view = array.view()
    view.flags.writeable = False
    return view


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel, `prefetch(array, index)` asks for that item early. It is a hint, so no index can fault."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        # To be read, kept in every level of the cache, and data and not code.
        hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]
        kind = cgutils.ir.FunctionType(cgutils.ir.VoidType(), [address.type, *(hint.type for hint in hints)])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *hints])

    return types.void(array, types.intp), write
