"""The one way in which kernels are compiled and cached."""

import functools
import gc
import hashlib
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.types import unliteral
from numba.extending import overload

from .linking import HelperCompiler, KernelCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

# numba checks only a function's own file, so its cache goes stale when a callee changes.
_SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
_CHECKS = os.environ.get("NUMBA_BOUNDSCHECK", "")  # Nor does it see that this is turned on.
_DIGEST = hashlib.sha256(_SOURCES + _CHECKS.encode()).hexdigest()[:10]

compiling = threading.Event()
"""Set while a kernel is being compiled rather than loaded from the cache."""


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It cannot allocate: callers pass every array."""
    return _compile(function, pipeline_class=KernelCompiler)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. Without a Python entry it compiles sooner."""
    return _compile(function, pipeline_class=HelperCompiler, no_cpython_wrapper=True)


def inlined(function: Function) -> Function:
    """A helper that is compiled into its callers, which spares optimising all below it again."""
    return _compile(function, inline="always")


def by_type(function: Function) -> Function:
    """Like `functools.singledispatch` on a first argument that is a NamedTuple, but in kernels too.

    There the choice is made while compiling, so only the version in use is ever compiled.
    """
    dispatcher = functools.singledispatch(function)

    options: Any = {
        "_nrt": False,
        "error_model": "numpy",
        "pipeline_class": HelperCompiler,
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
    }

    @overload(dispatcher, jit_options=options, strict=False)
    def choose_version(*types: Any) -> Callable[..., Any]:
        version = dispatcher.dispatch(types[0].instance_class)
        # Its source is compiled in place, since every layer of calls optimises all below it again.
        return cast(Callable[..., Any], getattr(version, "py_func", version))

    return cast(Function, dispatcher)


def version_of(general: Any, first: type) -> Callable[[Function], Function]:
    """Make a kernel the version of a `by_type` function for one type of first argument."""

    def register(function: Function) -> Function:
        return cast(Function, general.register(first, kernel(function)))

    return register


def _compile(function: Function, **options: Any) -> Function:
    function.__qualname__ += f"_{_DIGEST}"
    # Without its runtime (_nrt) numba counts no references, which are atomic and would cost more
    # than the search of a small node.
    settings = {"nogil": True, "_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
    jit: Any = numba.njit
    try:
        compiled = jit(cache=True, **settings, **options)(function)
    except RuntimeError:  # No cache folder is writable.
        compiled = jit(**settings, **options)(function)
    if compiled is not function:  # It is the same with NUMBA_DISABLE_JIT.
        # Left alone, numba compiles a callee once more for each constant that is passed to it.
        resolve = compiled.get_call_template
        compiled.get_call_template = lambda args, kws: resolve(tuple(map(unliteral, args)), kws)
    return cast(Function, compiled)


class _CompileWatcher(event.Listener):
    depth = 0  # numba compiles under one lock, and callees nest inside their callers.

    def on_start(self, started: Any) -> None:
        self._step(started, +1)

    def on_end(self, ended: Any) -> None:
        self._step(ended, -1)

    def _step(self, happened: Any, change: int) -> None:
        if happened.data["dispatcher"].py_func.__qualname__.endswith(_DIGEST):
            self.depth += change
            (compiling.set if self.depth else compiling.clear)()
            (gc.disable if self.depth else gc.enable)()


event.register("numba:compile", _CompileWatcher())
