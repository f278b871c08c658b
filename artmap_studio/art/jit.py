"""How kernels are compiled: once per user, into a cache that heals itself, and without the GIL."""

import functools
import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

from artmap_studio.base.folders import user_folder
from artmap_studio.base.version import VERSION

# Kernels allocate nothing, so they need no reference counts, which cost compile time and inner-loop time.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
_config: Any = numba.config


@functools.cache
def cache_folder() -> Path:
    """numba does not notice a change in a function that a kernel calls from another file, so the name covers them."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return user_folder("cache") / f"kernels-{VERSION}-{hashlib.sha256(sources).hexdigest()[:12]}"


class _HealingCache(FunctionCache):
    """A damaged file is compiled afresh, and a full disk only means compiling again next time."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, data)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    # The folder is read as the cache is made. Putting it back leaves a host program's own kernels alone.
    theirs, _config.CACHE_DIR = _config.CACHE_DIR, str(cache_folder())
    try:
        with suppress(RuntimeError):  # no folder is writable
            compiled._cache = _HealingCache(function)
    finally:
        _config.CACHE_DIR = theirs
    return compiled


def inline(function: Callable[..., Any]) -> Any:
    """Compile a function into the kernels that call it."""
    return numba.njit(**_OPTIONS, **_INLINED)(function)


def per_family(write: Callable[[Any], Callable[..., Any]]) -> Callable[[Any], Any]:
    """Turn `write(family)`, which returns a function that calls the family's parts, into a cached kernel per family."""

    @functools.cache
    def kernel_for(family: Any) -> Any:
        function = write(family)
        function.__qualname__ = f"{write.__name__}_{family.NAME}"  # its own cache files and symbols
        return kernel(function)

    return kernel_for
