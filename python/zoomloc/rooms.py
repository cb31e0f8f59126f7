"""The scikit-learn classifier of rooms."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import column_or_1d

from . import _convert
from ._estimator import Estimator
from ._native import Model
from .survey import Survey


class RoomClassifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """Learns rooms from Wi-Fi scans, with no coordinates.

    `X` and the arguments are as for `Locator`. The method is `"zoom"` or `"knn"`.

    Attributes:
        classes_: The rooms, in the order of `predict_proba`'s columns.
        held_out_accuracy_: The share of the scans held out while fitting that were put right.
        held_out_by_room_: The same for each room, and which others it was taken for.
    """

    def fit(
        self, X: Any, y: Any = None, floor: Any = None, building: Any = None, time: Any = None
    ) -> Self:
        """Trains on scans `X` taken in the rooms `y`. A `Survey` brings its own.

        Stretches of each room's scans are held out, so give their `time` unless they are in order.
        """
        y = X.room if y is None and isinstance(X, Survey) else y
        if y is None:
            raise ValueError("RoomClassifier requires y to be passed, but the target y is None")
        rooms = column_or_1d(y, warn=True)
        labels = {"room": rooms, "floor": floor, "building": building, "time": time}
        scans = self._scans(X, None, labels, None, _convert.NO_MARKERS)
        self._fit(X, scans)
        # The model holds each room as text, in one spelling. The classes are as they were given.
        given = dict(zip(scans.labels()["room"][::-1], rooms[::-1], strict=True))
        self._name_rooms(np.unique(rooms[~pd.isna(rooms)]), given)
        return self

    def predict_proba(
        self,
        X: Any,
        *,
        track: bool = False,
        smooth: bool = False,
        time: Any = None,
        walk: Any = None,
        device: Any = None,
    ) -> NDArray[np.float64]:
        """Scans × `classes_`. All are equal for a scan that heard no known access point.

        The keywords are those of `locate`.
        """
        tags = {"time": time, "walk": walk, "device": device}
        rooms = self._locate(X, tags, along=(track, smooth))[1]
        shares = np.zeros((len(rooms), len(self.classes_)))
        for row, likely in zip(shares, rooms, strict=True):
            for room, probability in likely:
                if (column := self._columns[room]) is not None:
                    row[column] += probability
        shares[~shares.any(axis=1)] = 1
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def predict(
        self,
        X: Any,
        *,
        track: bool = False,
        smooth: bool = False,
        time: Any = None,
        walk: Any = None,
        device: Any = None,
    ) -> NDArray[Any]:
        """Each scan's likeliest room. Only `locate` says whether it had anything to go by."""
        shares = self.predict_proba(
            X, track=track, smooth=smooth, time=time, walk=walk, device=device
        )
        return np.asarray(self.classes_[shares.argmax(axis=1)])

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The share of scans that are put in their room."""
        truth = column_or_1d(X.room if y is None else y, dtype=object, warn=True)
        return float(np.average(self.predict(X) == truth, weights=sample_weight))

    def evaluate(
        self, X: Any, y: Any = None, *, track: bool = False, smooth: bool = False, **labels: Any
    ) -> dict[str, Any]:
        """The figures of `zoomloc evaluate --json`. `labels` are such as `time` and `device`."""
        scans = self._known_scans(X, None, {"room": y, **labels})
        return self._evaluate(X, scans, 0.9, (track, smooth))

    def _name_rooms(self, classes: NDArray[Any], given: dict[Any, Any]) -> None:
        columns = {room: column for column, room in enumerate(classes)}
        self.classes_: NDArray[Any] = classes
        self._columns: list[int | None] = [
            columns.get(given.get(name)) for name in self._about["rooms"]
        ]

    def _adopt(self, model: Model) -> Self:
        super()._adopt(model)
        self.held_out_accuracy_: float = self._about["held_out_room_hit"]
        self.held_out_by_room_: list[dict[str, Any]] = self._about["held_out_by_room"]
        # One that is unpickled or healed has its classes already, unless healing brought a room.
        if len(getattr(self, "_columns", [])) != len(self._about["rooms"]):
            names = {name: name for name in self._about["rooms"] if name is not None}
            self._name_rooms(np.array(sorted(names), dtype=object), names)
        return self
