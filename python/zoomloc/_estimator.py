"""What the estimators of positions and of rooms share."""

import json
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted
from tqdm.auto import tqdm

from . import _convert
from ._native import Model, Scans
from .survey import Path, Survey

# For each scan, the number and the probability of each room that has any.
Rooms = list[list[tuple[int, float]]]


class Estimator(BaseEstimator):  # type: ignore[misc]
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

    def locate(
        self,
        X: Any,
        coverage: float = 0.9,
        resolution: float | None = None,
        *,
        track: bool = False,
        smooth: bool = False,
        time: Any = None,
        walk: Any = None,
        device: Any = None,
        motion: Any = None,
    ) -> pd.DataFrame:
        """The columns of `zoomloc locate`, with a row for each scan.

        Args:
            X: The scans.
            coverage: The probability with which `radius` holds the true position.
            resolution: Stops the search at windows of this radius.
            track: Whether an answer also uses the earlier scans of its walk or device.
            smooth: Whether it uses the later ones too.
            time, walk, device: A label for each scan, which a `Survey` brings itself.
            motion: The phone's sensors, as a file or a frame. A scan that heard nothing then asks
                where the device has walked to.
        """
        if motion is not None and not (track or smooth):
            raise ValueError("motion goes with track or smooth")
        tags = {"time": time, "walk": walk, "device": device, "motion": motion}
        return self._locate(X, tags, (coverage, resolution), (track, smooth))[0]

    def drift(self, X: Any) -> dict[str, Any]:
        """The findings of `zoomloc drift --json` on recent scans, which need no positions."""
        scans = self._known_scans(X)
        with self._bar("comparing") as show:
            return dict(json.loads(self._model.drift(scans, show)))

    def heal(self, X: Any) -> Self:
        """A copy that is brought up to date from recent scans, or is unchanged if it is not stale.

        Its `drift_` has the findings. The positions of a `Survey` are used, if it has any.
        """
        scans, files = self._known_scans(X), X.files if isinstance(X, Survey) else []
        with self._bar("healing") as show:
            model, findings = self._model.heal(scans, files, show)
        healed = object.__new__(type(self))
        healed.__dict__.update(self.__dict__, drift_=json.loads(findings))
        return healed._adopt(model)

    def save(self, path: Path) -> None:
        """Writes the model file that the command line reads."""
        check_is_fitted(self)
        self._model.save(path)

    def export(self, path: Path) -> None:
        """Writes a small model file for an app, as `zoomloc export` does."""
        check_is_fitted(self)
        self._model.export().save(path)

    def _fit(self, X: Any, scans: Scans) -> Self:
        settings: dict[str, Any] = {
            "method": self.method,
            "seed": self.seed,
            self.method: dict(self.settings or {}),
        }
        files = X.files if isinstance(X, Survey) else []
        with self._bar("training") as show:
            model = Model.fit(scans, _convert.to_json(settings), files, show)
        for finding in json.loads(model.describe())["findings"]:
            warnings.warn(finding, stacklevel=3)
        return self._adopt(model)

    def _locate(
        self,
        X: Any,
        tags: Mapping[str, Any],
        query: tuple[float, float | None] = (0.9, None),
        along: tuple[bool, bool] = (False, False),
    ) -> tuple[pd.DataFrame, Rooms]:
        scans = self._known_scans(X, None, tags)
        with self._bar("locating") as show:
            columns, rows, rooms = json.loads(self._model.locate(scans, query, along, show))
        table = pd.DataFrame(rows, X.index if isinstance(X, pd.DataFrame) else None, columns)
        for name in ("scan", "device", "time", "walk"):
            if isinstance(X, Survey) and getattr(X, name) is not None:
                table[name] = getattr(X, name)
        labels = ("status", "floor", "building", "room")
        return table.astype({name: float for name in columns if name not in labels}), rooms

    def _evaluate(
        self, X: Any, scans: Scans, coverage: float, along: tuple[bool, bool]
    ) -> dict[str, Any]:
        return dict(json.loads(self._model.evaluate(scans, coverage, along, isinstance(X, Survey))))

    def _scans(
        self,
        X: Any,
        y: Any,
        labels: Mapping[str, Any],
        names: list[str] | None,
        markers: _convert.Markers,
    ) -> Scans:
        labels = dict(labels)
        if (motion := labels.pop("motion", None)) is not None:
            scans = self._scans(X, y, labels, names, markers)
            return _convert.noted(scans.with_motion(_convert.file_or_csv(motion)))
        if isinstance(X, Survey):
            given = {name: value for name, value in {"y": y, **labels}.items() if value is not None}
            return Survey(**(vars(X) | given))._scans()
        headers = _convert.column_names(X)
        return _convert.scans(
            X,
            headers or names,
            self.missing,
            y,
            labels,
            all_readings=headers is None,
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
        self._about: dict[str, Any] = about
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
        return tags
