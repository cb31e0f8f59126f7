"""Where a device may be."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _native


class Belief:
    """One scan's probability over levels and points, as a mixture of round Gaussians.

    `Locator.belief` makes them. Circles and windows are seen from above: their probability is that
    of all levels together.
    """

    def __init__(self, native: _native.Belief) -> None:
        self._native = native

    def __repr__(self) -> str:
        x, y = self.position
        return f"Belief(x={x:.6g}, y={y:.6g}, radius={self.radius():.3g})"

    @property
    def levels(self) -> pd.DataFrame:
        """`building`, `floor` and `probability`, with a row for each of the model's levels."""
        return pd.DataFrame(self._native.levels(), columns=["building", "floor", "probability"])

    @property
    def components(self) -> pd.DataFrame:
        """Each Gaussian's `level` (a row of `levels`), `x`, `y`, `deviation` and `probability`."""
        columns = ["level", "x", "y", "deviation", "probability"]
        return pd.DataFrame(self._native.components(), columns=columns)

    @property
    def position(self) -> tuple[float, float]:
        """The best point on the likeliest level."""
        return self._native.position()

    def radius(self, coverage: float = 0.9) -> float:
        """The circle around `position` that holds the device with probability `coverage`."""
        return self._native.radius(coverage)

    def probability_in(self, x: float, y: float, radius: float) -> float:
        """The probability that the device is in a window: a square whose side is twice `radius`."""
        return self._native.probability_in(x, y, radius)

    def heat_map(
        self, x: float, y: float, radius: float, cells: int = 64, level: int | None = None
    ) -> NDArray[np.float64]:
        """The probability in each of `cells` × `cells` squares that tile a window.

        The first row is the southernmost, as `imshow(origin="lower")` takes it. `level` is a row of
        `levels`, and by default the likeliest.
        """
        level = int(np.argmax(self.levels["probability"])) if level is None else level
        return np.reshape(self._native.heat_map(level, (x, y, radius), cells), (cells, cells))
