"""Judging anyone's predictions."""

import json
import os
from collections.abc import Mapping
from typing import Any

import pandas as pd

from . import _convert, _native
from .survey import Path, Survey, read_survey


def score(survey: Survey | Path, *predictions: Any) -> list[dict[str, Any]]:
    """The figures of `zoomloc score --json` for each of `predictions`.

    Each also has `errors`, the error of every scan that it answered, for a CDF. From the second on,
    `against_first` is a paired bootstrap of the mean error over places or walks.

    Args:
        survey: Scans with positions, or the file or data set that has them.
        predictions: Each a file, an array of scans × 2 with NaN for no answer, or a frame with `x`
            and `y`, and perhaps `scan`, `floor`, `building` and `room`. Or one mapping from names
            to those.
    """
    if len(predictions) == 1 and isinstance(predictions[0], Mapping):
        named = [(str(name), answers) for name, answers in predictions[0].items()]
    else:
        named = [(_name(answers, number), answers) for number, answers in enumerate(predictions, 1)]
    scans = (survey if isinstance(survey, Survey) else read_survey(survey))._scans()
    figures, errors = json.loads(
        _native.score(scans, [(n, _source(answers)) for n, answers in named])
    )
    return [summary | {"errors": its} for summary, its in zip(figures, errors, strict=True)]


def _name(predictions: Any, number: int) -> str:
    is_file = isinstance(predictions, str | os.PathLike)
    return str(os.fspath(predictions)) if is_file else f"predictions {number}"


def _source(predictions: Any) -> bytes | str:
    if isinstance(predictions, str | os.PathLike) or _convert.column_names(predictions):
        return _convert.file_or_csv(predictions)
    return _convert.file_or_csv(pd.DataFrame(_convert.positions(predictions), columns=["x", "y"]))
