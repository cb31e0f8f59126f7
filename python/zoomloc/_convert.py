"""Arrays, frames and settings, in the forms that the compiled part takes."""

import json
import os
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._native import Scans

LABELS = ("floor", "building", "room", "device", "time", "scan", "walk")
PLANE = json.dumps("plane")
# A model's marker for "not heard", and whether its radio reports readings of −105 and below.
Markers = tuple[float | None, bool]
NO_MARKERS: Markers = (None, False)


def to_json(settings: Mapping[str, Any]) -> str:
    """Settings may hold numpy's numbers, as a grid search gives them."""
    return json.dumps(settings, default=lambda value: value.tolist(), allow_nan=False)


def column_names(table: Any) -> list[str] | None:
    """A frame's column names. Bare numbers are no names."""
    columns = list(getattr(table, "columns", []))
    return columns if columns and all(isinstance(name, str) for name in columns) else None


def file_or_csv(table: Any) -> bytes | str:
    """A file's name, or a frame as CSV, so that one reader and its rules serve both."""
    if isinstance(table, str | os.PathLike):
        return str(os.fspath(table))
    if not (names := column_names(table)):
        raise ValueError("a table must be a file, or a frame whose columns have names")
    frame = pd.DataFrame({name: list(table[name]) for name in names})
    return str(frame.to_csv(index=False)).encode()


def matrix(table: Any) -> NDArray[np.float32]:
    """Rows of dBm, with NaN for every way of leaving a cell empty."""
    try:
        if isinstance(table, pd.DataFrame):
            table = table.to_numpy(np.float32, na_value=np.nan)
        values = np.ma.filled(np.ma.asarray(table, dtype=np.float32), np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"X must be a dense table of dBm and nothing else: {error}") from None
    if values.ndim != 2:
        raise ValueError(f"X must be scans × access points, but its shape is {values.shape}")
    return np.ascontiguousarray(values)


def positions(y: Any) -> list[list[float]]:
    """Rows of x and y. A frame with those two columns may have them in either order."""
    names = column_names(y) or []
    lower = [name.lower() for name in names]
    values = np.asarray(y, dtype=float)
    if values.ndim != 2 or values.shape[1] != 2:
        raise ValueError(f"y must be scans × 2, but its shape is {values.shape}")
    rows: list[list[float]] = (values[:, ::-1] if lower == ["y", "x"] else values).tolist()
    return rows


def refuse_degrees(y: Any) -> None:
    """No building is a tenth of a metre across."""
    values = np.array(positions(y))
    if len(values) and 0 < np.ptp(values, axis=0).max() < 0.1:
        raise ValueError(
            "y spans under 0.1, so it looks like degrees. Give metres, or fit a Survey from "
            "read_survey, which projects the columns lat and lon."
        )


def scans(
    table: Any,
    names: list[str] | None,
    missing: float | None = None,
    y: Any = None,
    labels: Mapping[str, Any] | None = None,
    frame: str = PLANE,
    all_readings: bool = False,
    markers: Markers = NO_MARKERS,
) -> Scans:
    """Scans by the rules of the file reader. With `all_readings`, no name rules a column out."""
    if unknown := set(labels or {}) - set(LABELS):
        raise TypeError(f"{unknown.pop()} is no label of a scan; those are {', '.join(LABELS)}")
    given = {
        kind: [None if pd.isna(label) else str(label) for label in values]
        for kind, values in (labels or {}).items()
        if values is not None
    }
    readings = (matrix(table), names, all_readings, missing, markers)
    return noted(Scans(readings, None if y is None else positions(y), given, frame))


def noted(made: Scans) -> Scans:
    """The same scans, after a warning for each of their notes."""
    for note in made.notes():
        warnings.warn(note, stacklevel=5)
    return made
