"""The scikit-learn estimator."""

import json
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted
from tqdm.auto import tqdm

from . import _convert
from ._native import Model, Scans
from .belief import Belief
from .survey import Path, Survey


class Locator(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Learns positions from Wi-Fi scans, and how far to trust them.

    `X` is a `Survey`, or scans × access points in dBm with NaN for "not heard": a numpy array, or a
    pandas or polars frame, whose columns are matched by name. A marker such as 100 is understood as
    in a file.

    Args:
        method: `"zoom"`, `"paper"` or `"knn"`.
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

    def __init__(
        self,
        method: str = "zoom",
        *,
        seed: int = 0,
        settings: Mapping[str, Any] | None = None,
        missing: float | None = None,
        progress: bool = True,
    ) -> None:
        self.method = method
        self.seed = seed
        self.settings = settings
        self.missing = missing
        self.progress = progress

    def fit(
        self,
        X: Any,
        y: Any = None,
        floor: Any = None,
        building: Any = None,
        room: Any = None,
        walk: Any = None,
    ) -> Self:
        """Trains on scans `X` taken at positions `y`, scans × 2, with optional labels for each.

        A `Survey` brings its own positions and labels, and its place on Earth. Scans that were
        taken on the move need their `walk`, or the held-out error and the radius are too small.
        What is left out as a surveyor's mistake is named in a warning.
        """
        labels = {"floor": floor, "building": building, "room": room, "walk": walk}
        if y is None and not isinstance(X, Survey):
            raise ValueError("Locator requires y to be passed, but the target y is None")
        if y is not None:
            _convert.refuse_degrees(y)
        scans = self._scans(X, y, labels, None, _convert.NO_MARKERS)
        settings: dict[str, Any] = {
            "method": self.method,
            "seed": self.seed,
            self.method: dict(self.settings or {}),
        }
        settings["missing"] = X.missing if isinstance(X, Survey) else None
        files = X.files if isinstance(X, Survey) else []
        with self._bar("training") as show:
            model = Model.fit(scans, _convert.to_json(settings), files, show)
        for finding in json.loads(model.describe())["findings"]:
            warnings.warn(finding, stacklevel=2)
        return self._adopt(model)

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Positions, scans × 2. They are NaN for a scan that heard no known access point."""
        return np.array(self.locate(X)[["x", "y"]], dtype=float)

    def locate(
        self, X: Any, coverage: float = 0.9, resolution: float | None = None
    ) -> pd.DataFrame:
        """The columns of `zoomloc locate`, with a row for each scan.

        Args:
            X: The scans.
            coverage: The probability with which `radius` holds the true position.
            resolution: Stops the search at windows of this radius.
        """
        scans = self._known_scans(X)
        with self._bar("locating") as show:
            columns, rows = json.loads(self._model.locate(scans, coverage, resolution, show))
        table = pd.DataFrame(rows, X.index if isinstance(X, pd.DataFrame) else None, columns)
        for name in ("scan", "device", "time", "walk"):
            if isinstance(X, Survey) and getattr(X, name) is not None:
                table[name] = getattr(X, name)
        labels = ("status", "floor", "building", "room")
        return table.astype({name: float for name in columns if name not in labels})

    def belief(self, X: Any) -> list[Belief | None]:
        """What `locate` reads each answer from. A scan without a position has none."""
        scans = self._known_scans(X)
        return [None if belief is None else Belief(belief) for belief in self._model.beliefs(scans)]

    def evaluate(
        self, X: Any, y: Any = None, floor: Any = None, building: Any = None, coverage: float = 0.9
    ) -> dict[str, Any]:
        """The figures of `zoomloc evaluate --json`."""
        scans = self._known_scans(X, y, {"floor": floor, "building": building})
        return dict(json.loads(self._model.evaluate(scans, coverage, isinstance(X, Survey))))

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the mean error, so that higher is better, over the scans that get a position."""
        error = self.evaluate(X, y)["mean"]
        return np.nan if error is None else -float(error)

    def save(self, path: Path) -> None:
        """Writes the model file that the command line reads."""
        check_is_fitted(self)
        self._model.save(path)

    def _scans(
        self,
        X: Any,
        y: Any,
        labels: Mapping[str, Any],
        names: list[str] | None,
        markers: _convert.Markers,
    ) -> Scans:
        if isinstance(X, Survey):
            given = {name: value for name, value in {"y": y, **labels}.items() if value is not None}
            return Survey(**(vars(X) | given))._scans()
        own = _convert.column_names(X)
        return _convert.scans(
            X,
            own or names,
            self.missing,
            y,
            labels,
            all_readings=own is None,
            markers=markers,
        )

    def _known_scans(self, X: Any, y: Any = None, labels: Mapping[str, Any] | None = None) -> Scans:
        """Columns without names are taken in the model's own order."""
        check_is_fitted(self)
        return self._scans(X, y, labels or {}, self._access_points, self._markers)

    def _adopt(self, model: Model) -> Self:
        about = json.loads(model.describe())
        self._model: Model = model
        self._access_points: list[str] = about["access_points"]
        self.held_out_error_: float = about["held_out_error"]
        self.held_out_by_: str = about["held_out_by"]
        self.n_features_in_ = len(self._access_points)
        self._markers: _convert.Markers = (about["settings"]["missing"], about["weak_radio"])
        self.__dict__.pop("feature_names_in_", None)
        if not about["numbered"]:
            self.feature_names_in_ = np.array(self._access_points, dtype=object)
        return self

    @contextmanager
    def _bar(self, what: str) -> Iterator[Callable[[float], None] | None]:
        if not self.progress:
            yield None
            return
        layout = "{l_bar}{bar}| {elapsed}, {remaining} left"
        with tqdm(
            desc=what, total=1000, delay=2, mininterval=1, leave=False, bar_format=layout
        ) as bar:
            yield lambda share: bar.update(int(1000 * share) - bar.n)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        return state | ({"_model": self._model.to_bytes()} if "_model" in state else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_model" in state:
            self._adopt(Model.from_bytes(state["_model"]))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.multi_output, tags.target_tags.single_output = True, False
        return tags


def load(path: Path) -> Locator:
    """Opens a model file, from `Locator.save` or from `zoomloc train`."""
    model = Model.load(path)
    settings = json.loads(model.describe())["settings"]
    method = settings["method"]
    return Locator(method, seed=settings["seed"], settings=settings[method])._adopt(model)
