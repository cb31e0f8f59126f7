"""Wi-Fi fingerprint positioning.

`read_survey` reads a survey, `Locator` is a scikit-learn estimator that learns positions from it,
`RoomClassifier` one that learns rooms, and `WindowEnv` is the shrinking-window search as a
Gymnasium environment.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._native import VERSION

if TYPE_CHECKING:
    from .belief import Belief
    from .environment import WindowEnv
    from .locator import Locator, load
    from .rooms import RoomClassifier
    from .scoring import score
    from .survey import Survey, read_survey

__version__ = VERSION
__all__ = [
    "Belief",
    "Locator",
    "RoomClassifier",
    "Survey",
    "WindowEnv",
    "load",
    "read_survey",
    "score",
]

_MODULES = {
    "Belief": "belief",
    "Locator": "locator",
    "load": "locator",
    "RoomClassifier": "rooms",
    "score": "scoring",
    "Survey": "survey",
    "read_survey": "survey",
    "WindowEnv": "environment",
}


def __getattr__(name: str) -> Any:
    # Importing scikit-learn takes a second, which every call of the command would pay.
    if name not in _MODULES:
        raise AttributeError(f"module 'zoomloc' has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
