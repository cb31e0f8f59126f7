"""The scikit-learn estimator of positions."""

import json
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin

from . import _convert
from ._estimator import Estimator
from ._native import Model
from .belief import Belief
from .rooms import RoomClassifier
from .survey import Path, Survey


class Locator(RegressorMixin, Estimator):  # type: ignore[misc]
    """Learns positions from Wi-Fi scans, and how far to trust them.

    `X` is a `Survey`, or scans × access points in dBm with NaN for "not heard": a numpy array, or a
    pandas or polars frame, whose columns are matched by name. A marker such as 100 is understood as
    in a file.

    Args:
        method: `"zoom"`, `"paper"`, `"dqn"` or `"knn"`.
        seed: The source of all randomness.
        settings: The method's settings, as in its table of a `--config` file: `{"k": 3}`.
        missing: The marker for "not heard", where it cannot be told.
        progress: Whether calls that take more than two seconds show a bar.

    Attributes:
        held_out_error_: The mean error on scans that were held out while fitting.
        held_out_by_: Whether those were whole `"walks"` or `"places"`.
        n_features_in_: How many access points the model has.
        feature_names_in_: Their names, if they have any.
    """

    def fit(
        self,
        X: Any,
        y: Any = None,
        floor: Any = None,
        building: Any = None,
        room: Any = None,
        walk: Any = None,
        time: Any = None,
        motion: Any = None,
    ) -> Self:
        """Trains on scans `X` taken at positions `y`, scans × 2, with optional labels for each.

        A `Survey` brings its own positions and labels, and its place on Earth. Scans that were
        taken on the move need their `walk`, or the held-out error and the radius are too small.
        With their `time` and the phone's `motion`, a file or a frame, the stride is learned too.
        What is left out as a surveyor's mistake is named in a warning.
        """
        labels = {"floor": floor, "building": building, "room": room, "walk": walk}
        labels |= {"time": time, "motion": motion}
        if y is None and not isinstance(X, Survey):
            raise ValueError("Locator requires y to be passed, but the target y is None")
        if y is None and X.y is None and X.room is not None:
            raise ValueError("the survey has rooms and no positions: use RoomClassifier")
        if y is not None:
            _convert.refuse_degrees(y)
        return self._fit(X, self._scans(X, y, labels, None, _convert.NO_MARKERS))

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Positions, scans × 2. They are NaN for a scan that heard no known access point."""
        return np.array(self.locate(X)[["x", "y"]], dtype=float)

    def belief(self, X: Any) -> list[Belief | None]:
        """What `locate` reads each answer from. A scan without a position has none."""
        scans = self._known_scans(X)
        return [None if belief is None else Belief(belief) for belief in self._model.beliefs(scans)]

    def evaluate(
        self,
        X: Any,
        y: Any = None,
        floor: Any = None,
        building: Any = None,
        coverage: float = 0.9,
        *,
        track: bool = False,
        smooth: bool = False,
        **labels: Any,
    ) -> dict[str, Any]:
        """The figures of `zoomloc evaluate --json`.

        `track`, `smooth` and `motion` are those of `locate`. Further labels are `room`, `time`,
        `walk` and `device`.
        """
        scans = self._known_scans(X, y, {"floor": floor, "building": building, **labels})
        return self._evaluate(X, scans, coverage, (track, smooth))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the mean error, so that higher is better, over the scans that get a position."""
        if sample_weight is None:
            error = self.evaluate(X, y)["mean"]
            return np.nan if error is None else -float(error)
        if y is None:
            raise ValueError("sample_weight needs y")
        errors = np.hypot(*(self.predict(X) - _convert.positions(y)).T)
        return -float(np.ma.average(np.ma.masked_invalid(errors), weights=sample_weight))

    def _adopt(self, model: Model) -> Self:
        super()._adopt(model)
        self.held_out_error_: float = self._about["held_out_error"]
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        return tags


def load(path: Path) -> Locator | RoomClassifier:
    """Opens a model file, from `save` or from `zoomloc train`.

    The model of a survey without positions is a `RoomClassifier`.
    """
    model = Model.load(path)
    about = json.loads(model.describe())
    kind, settings = Locator if about["has_positions"] else RoomClassifier, about["settings"]
    method = settings["method"]
    return kind(method, seed=settings["seed"], settings=settings[method])._adopt(model)
