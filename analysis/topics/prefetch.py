"""Asking the processor for memory before it is needed, which numba has no function for."""

from typing import Any

from numba.core import cgutils, types
from numba.extending import intrinsic


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel, `prefetch(array, index)` starts to load that item. It is a hint, so no index can fault."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        # To be read, kept in every level of the cache, and data and not code.
        hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]
        kind = cgutils.ir.FunctionType(cgutils.ir.VoidType(), [address.type, *(hint.type for hint in hints)])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *hints])

    return types.void(array, types.intp), write
