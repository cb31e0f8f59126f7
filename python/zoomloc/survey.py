"""Surveys as arrays and frames."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _convert
from ._convert import LABELS
from ._native import Scans

Labels = NDArray[np.object_] | None
Path = str | os.PathLike[str]


@dataclass(eq=False, repr=False)
class Survey:
    """Scans, with what the file says about them. What it does not say is `None`.

    Attributes:
        X: Scans × access points, in dBm, with NaN for "not heard".
        y: Scans × 2. Degrees have been projected to metres.
        access_points: The name of each column of `X`.
        floor, building, room, device, time, scan, walk: A label for each scan, as text.
        places: The number of each scan's place: the `groups` for an honest cross-validation.
        notes: What the reader left out.
        missing: The file's own marker for "not heard", if it has an unusual one.
        files: What it was read from. A model of it is saved no more readable than they are.
        frame: How `y` relates to the Earth, as JSON.
    """

    X: NDArray[np.float32]
    y: NDArray[np.float64] | None
    access_points: list[str]
    floor: Labels = None
    building: Labels = None
    room: Labels = None
    device: Labels = None
    time: Labels = None
    scan: Labels = None
    walk: Labels = None
    places: NDArray[np.int64] | None = None
    notes: list[str] = field(default_factory=list)
    missing: float | None = None
    frame: str = _convert.PLANE
    files: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.X)

    @property
    def shape(self) -> tuple[int, ...]:
        """That of `X`."""
        return self.X.shape

    def __getitem__(self, rows: Any) -> "Survey":
        """The scans that a slice, a mask or a list of numbers picks, as splitters do."""
        if self.X[rows].shape[1:] != self.shape[1:]:
            raise TypeError("a survey is indexed by a slice, a mask or a list of rows")
        arrays = {
            name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        return Survey(**(vars(self) | {name: value[rows] for name, value in arrays.items()}))

    def __repr__(self) -> str:
        return f"Survey({len(self)} scans, {len(self.access_points)} access points)"

    def rssi(self) -> pd.DataFrame:
        """`X` as a frame, with the access points for column names."""
        return pd.DataFrame(self.X, columns=self.access_points)

    def to_frame(self) -> pd.DataFrame:
        """Positions, labels and readings in one frame."""
        columns: dict[str, Any] = {} if self.y is None else {"x": self.y[:, 0], "y": self.y[:, 1]}
        columns |= {name: labels for name in LABELS if (labels := getattr(self, name)) is not None}
        return pd.concat([pd.DataFrame(columns), self.rssi()], axis=1)

    def _scans(self) -> Scans:
        labels = {name: getattr(self, name) for name in LABELS}
        # The reader has settled the markers, so none is looked for again.
        markers = (100, True)
        return _convert.scans(
            self.X, self.access_points, self.missing, self.y, labels, self.frame, True, markers
        )


def read_survey(
    source: Path,
    *,
    positions: Path | None = None,
    columns: str | Sequence[str] | None = None,
    map: str | Mapping[str, str] | None = None,
    aps: str | None = None,
    missing: float | str | None = None,
    data: Path | None = None,
) -> Survey:
    """Reads all that the command line reads.

    Args:
        source: A table or a scanner's output, or a data set as `NAME:train` or `NAME:test`.
        positions: A second file with the positions, row by row.
        columns: The roles of the columns of a file with no header, such as `"x,y,_,floor"`.
        map: The roles of headers that are not recognised, such as `{"x": "Pos_x"}`.
        aps: Which columns are readings, such as `"WAP*"`.
        missing: The file's marker for "not heard", a number or a word.
        data: Where to look for a data set's folder first.

    Raises:
        OSError: The file cannot be opened.
        ValueError: It cannot be understood. The message names the line and the remedy.
    """
    if isinstance(map, Mapping):
        map = ",".join(f"{role}={header}" for role, header in map.items())
    if columns is not None and not isinstance(columns, str):
        columns = ",".join(columns)
    given = {"positions": positions, "columns": columns, "map": map, "aps": aps, "data": data}
    options = {name: os.fspath(value) for name, value in given.items() if value}
    if missing is not None:
        options["missing"] = str(missing)
    scans = Scans.read(source, options)
    names, y = scans.access_points(), scans.positions()
    labels: dict[str, Any] = {k: np.array(v, dtype=object) for k, v in scans.labels().items()}
    return Survey(
        X=np.frombuffer(scans.rssi(), np.float32).reshape(len(scans), len(names)),
        y=None if y is None else np.array(y).reshape(-1, 2),
        access_points=names,
        places=None if y is None else np.array(scans.places()),
        notes=scans.notes(),
        missing=scans.missing(),
        frame=scans.frame(),
        files=[os.path.abspath(file) for file in (source, positions) if file],
        **labels,
    )
