"""How kernels are compiled: once per user, into a cache that heals itself, and without the GIL."""

import functools
import hashlib
import pickle
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, event

from artmap_studio.base.folders import user_folder
from artmap_studio.base.pacing import give_way
from artmap_studio.base.version import VERSION

# Kernels allocate nothing, so they need no reference counts, which cost compile time and inner-loop time.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INLINED: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}


@functools.cache
def cache_folder() -> Path:
    """numba does not notice a change in a function that a kernel calls from another file, so the name covers them."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    digest = hashlib.sha256(sources + numba.__version__.encode()).hexdigest()
    return user_folder("cache") / f"kernels-{VERSION}-{digest[:12]}"


class _Place(caching.UserProvidedCacheLocator):
    """numba's own would compile again when the app is moved, and whenever a bundle's other program has run."""

    def __init__(self, function: Any, file: str) -> None:
        self._py_file, self._lineno = file, function.__code__.co_firstlineno
        self._source = Path(function.__globals__["__file__"])

    @classmethod
    def from_function(cls, function: Any, file: str) -> "_Place":
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> int:
        return zlib.crc32(self._source.read_bytes())


class _Placed(caching.CompileResultCacheImpl):
    _locator_classes = [_Place]  # noqa: RUF012


class _CheckedFiles(caching.IndexDataCacheFile):
    """Damaged machine code would crash, as would another key's, which two processes saving at once can leave."""

    def save(self, key: Any, data: Any) -> None:
        packed = self._dump((key, data))
        super().save(key, (zlib.crc32(packed), packed))

    def load(self, key: Any) -> Any:
        if (found := super().load(key)) is None or found[0] != zlib.crc32(found[1]):
            return None
        saved_for, data = pickle.loads(found[1])  # numba's format, in the user's own folder
        return data if saved_for == key else None


class _HealingCache(caching.FunctionCache):
    """A damaged file is compiled afresh, and a full or read-only disk only means compiling again next time."""

    _impl_class = _Placed

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """numba's own covers the closure, whose compiled helpers differ in each process. The name has the family."""
        return signature, codegen.magic_tuple()

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba's own first imports its whole compiler and SciPy's LAPACK, which our finished kernels never call."""
        try:
            return self._load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, data: Any) -> None:
        with suppress(Exception):  # it reads the index too, which may be damaged beyond our reach
            super().save_overload(signature, data)


class _Pacer(event.Listener):
    """Compiling is seconds of Python, so it gives way to a window between its passes."""

    def on_start(self, _: event.Event) -> None:
        give_way()

    on_end = on_start


event.register("numba:run_pass", _Pacer())


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = _HealingCache(function)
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

    lock = threading.Lock()

    def shared(family: Any) -> Any:
        with lock:  # or two threads would each make one, and compile it
            return kernel_for(family)

    return shared
