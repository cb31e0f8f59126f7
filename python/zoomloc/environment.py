"""The paper's decision process, for any reinforcement-learning library."""

import json
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from . import _convert
from ._native import Environment
from .survey import Survey

State = NDArray[np.float32]
# Gaussian noise has no bound, but Gymnasium wants one. No state comes near this.
BOUND = 1000.0


class WindowEnv(gymnasium.Env[State, np.int64]):
    """A square window shrinks onto the position of a scan, drawn at random from a survey.

    Actions: up-left, up-right, down-left, down-right and centre, numbered 0 to 4.

    Observation: the readings as (dBm + 105) / 30 with fresh noise; the window's centre and radius
    relative to the site; the latest actions, one-hot.

    Episode end: it terminates when the IoW reaches `threshold` or fails to rise, and is truncated
    when the window is a quarter of the target's size.

    Info: `scan`, `window` as (x, y, radius), `iow`, and `error`, the centre's distance from the
    truth. `reset(options={"scan": i})` plays scan `i`.

    Args:
        survey: The scans, with positions.
        scaling: `"hard"`, `"soft"`, `"adaptive"`, a fixed α, or a table as in an experiment file.
        rewards: For finding the target, for coming closer, and for anything else.
        threshold: δ, the IoW at which the target is found.
        target_radius: The radius of the target around the true position.
        history: How many past actions the observation holds.
        noise: σ of the noise on the readings, in dB.
        noise_on: `"heard"` readings only, or `"all"`.
        init: `"general"` starts at the whole site, `"knn"` around the weighted-KNN estimate.
        knn_radius: The first window's radius under KNN initialisation.
        knn_k: The neighbours that place it.
    """

    def __init__(
        self,
        survey: Survey,
        *,
        scaling: str | float | Mapping[str, Any] = "hard",
        rewards: tuple[float, float, float] = (3.0, 1.0, -3.0),
        threshold: float = 0.5,
        target_radius: float = 0.5,
        history: int = 10,
        noise: float = 10.0,
        noise_on: str = "heard",
        init: str = "general",
        knn_radius: float = 30.0,
        knn_k: int = 5,
    ) -> None:
        if isinstance(scaling, str):
            scaling = json.loads(Environment.scaling(scaling))
        found, closer, lost = rewards
        rules = {
            "scaling": scaling
            if isinstance(scaling, Mapping)
            else {"rule": "fixed", "alpha": scaling},
            "reward": {"rule": "outcome", "found": found, "closer": closer, "lost": lost},
            "threshold": threshold,
            "target_radius": target_radius,
            "history": history,
        }
        start = {"init": init, "knn_radius": knn_radius, "knn_k": knn_k}
        settings = _convert.to_json({"env": rules, "noise": noise, "noise_on": noise_on, **start})
        self._native = Environment(survey._scans(), settings)
        self._scans, self._scan = len(survey), 0
        self.action_space = gymnasium.spaces.Discrete(5)
        self.observation_space = gymnasium.spaces.Box(-BOUND, BOUND, (self._native.width(),))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[State, dict[str, Any]]:
        """Starts an episode."""
        super().reset(seed=seed)
        self._scan = int((options or {}).get("scan", self.np_random.integers(self._scans)))
        self._native.reset(self._scan, int(self.np_random.integers(2**63)))
        return self._observe()

    def step(
        self, action: int | np.integer[Any]
    ) -> tuple[State, float, bool, bool, dict[str, Any]]:
        """Moves and shrinks the window."""
        reward, terminated, truncated = self._native.step(int(action))
        state, info = self._observe()
        return state, reward, terminated, truncated, info

    def _observe(self) -> tuple[State, dict[str, Any]]:
        (inputs, values), window, iow, error = self._native.observe()
        state = np.zeros(self._native.width(), np.float32)
        state[inputs] = values
        return state, {"scan": self._scan, "window": window, "iow": iow, "error": error}
