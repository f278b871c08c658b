"""ARTMAP Studio: small, readable classifiers from evolved ARTMAP networks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from artmap_studio.base.version import VERSION as __version__

if TYPE_CHECKING:
    from artmap_studio.estimators import ARTMAP, GeneticARTMAP, load_model

__all__ = ["ARTMAP", "GeneticARTMAP", "__version__", "load_model"]


def __getattr__(name: str) -> Any:
    """The estimators load scikit-learn, which neither the window nor the command line waits for."""
    if name in __all__:
        return getattr(import_module("artmap_studio.estimators"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
