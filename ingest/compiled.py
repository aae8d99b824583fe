"""Runs one source two ways: as plain Python for small jobs, and compiled by numba for large ones.

numba takes half a second to import and longer to compile, so nothing here touches it until `compile_kernel` is called.
"""

import hashlib
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])

_unregistered: list[Callable[..., Any]] = []
_kernels: dict[Callable[..., Any], Callable[..., Any]] = {}
_lock = threading.Lock()


def jitable(function: F) -> F:
    """Mark a function as callable from compiled code. It neither makes nor returns an array."""
    _unregistered.append(function)
    return function


def is_compiled(kernel: Callable[..., Any]) -> bool:
    return kernel in _kernels


def compile_kernel(kernel: F) -> F:
    """The compiled twin of a `jitable` function, cached on disk."""
    with _lock:
        if kernel not in _kernels:
            _kernels[kernel] = _compile(kernel)
    return cast(F, _kernels[kernel])


def _compile(kernel: Callable[..., Any]) -> Callable[..., Any]:
    from numba import njit
    from numba.extending import register_jitable

    # Without reference counting (_nrt), passing arrays between small functions is free.
    while _unregistered:
        register_jitable(_nrt=False, error_model="numpy", forceinline=True)(_unregistered.pop())
    sources = _digest_of_package(kernel)

    def entry(*arguments: Any) -> Any:
        sources  # noqa: B018  numba keys its cache on the closure, so an edit to any helper recompiles
        return kernel(*arguments)

    entry.__qualname__ = kernel.__name__  # a cache file for each kernel
    try:
        return cast(Callable[..., Any], njit(cache=True, nogil=True)(entry))
    except RuntimeError:  # nowhere to write the cache
        return cast(Callable[..., Any], njit(nogil=True)(entry))


def _digest_of_package(kernel: Callable[..., Any]) -> str:
    """Covers the kernel's own package and the rules, which every kernel may call."""
    folders = {Path(str(sys.modules[kernel.__module__].__file__)).parent, Path(__file__).parent / "rules"}
    files = sorted(file for folder in folders for file in folder.glob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
