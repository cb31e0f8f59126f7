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
PIXELS = 512
GREY, BLUE, BLACK = (160, 160, 160), (0, 114, 178), (0, 0, 0)


class WindowEnv(gymnasium.Env[State, np.int64]):
    """A square window shrinks onto the position of a scan, drawn at random from a survey.

    Actions: up-left, up-right, down-left, down-right and centre, numbered 0 to 4. `"nine"` adds left,
    right, down and up. `"bisection"` has those four alone, each keeping that half of the window, and
    `"bisection-3d"` adds the lower and the upper half of the floors.

    Observation: the readings as (dBm + 105) / 30 with fresh noise; the window's centre and radius
    relative to the site; the latest actions, one-hot.

    Episode end: it terminates when the IoW reaches `threshold` or fails to rise, and is truncated
    when the window is a quarter of the target's size.

    Info: `scan`, `window` as (x, y, radius), `iow`, and `error`, the centre's distance from the
    truth. Bisection's window is oblong, and `window` is the square around it; `centre` and `radii`
    are its own, in x, y and floors. `reset(options={"scan": i})` plays scan `i`.

    Args:
        survey: The scans, with positions.
        moves: `"five"`, `"nine"`, `"bisection"` or `"bisection-3d"`.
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
        render_mode: `"rgb_array"` draws the places in grey, the true one in black, and the
            episode's windows in blue.
    """

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        survey: Survey,
        *,
        moves: str = "five",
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
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"`render_mode` is {render_mode}, but must be rgb_array or None")
        if isinstance(scaling, str):
            scaling = json.loads(Environment.scaling(scaling))
        found, closer, lost = rewards
        rules = {
            "moves": moves,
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
        self._survey, self._settings, self.render_mode = survey, settings, render_mode
        # The episode so far. It can be played again from its scan, its seed and its actions.
        self._scan, self._seed = 0, 0
        self._actions: list[int] = []
        self._windows: list[tuple[float, float, float, float]] = []
        self.action_space = gymnasium.spaces.Discrete(self._native.actions())
        self.observation_space = gymnasium.spaces.Box(-BOUND, BOUND, (self._native.width(),))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[State, dict[str, Any]]:
        """Starts an episode."""
        super().reset(seed=seed)
        scan = int((options or {}).get("scan", self.np_random.integers(len(self._survey))))
        noise_seed = int(self.np_random.integers(2**63))
        self._native.reset(scan, noise_seed)
        self._scan, self._seed, self._actions, self._windows = scan, noise_seed, [], []
        return self._observe()

    def step(
        self, action: int | np.integer[Any]
    ) -> tuple[State, float, bool, bool, dict[str, Any]]:
        """Moves and shrinks the window."""
        reward, terminated, truncated = self._native.step(int(action))
        self._actions.append(int(action))
        state, info = self._observe()
        return state, reward, terminated, truncated, info

    def render(self) -> Any:
        """A picture of the episode so far, as rows of RGB pixels with north at the top."""
        if self.render_mode is None:
            return None
        places = np.asarray(self._survey.y)
        low, high = places.min(axis=0), places.max(axis=0)
        scale = PIXELS / (1.2 * max((high - low).max(), 1.0))
        picture = np.full((PIXELS, PIXELS, 3), 255, np.uint8)

        def fill(centre: Any, half: tuple[float, float], colour: tuple[int, int, int]) -> None:
            middle = (np.asarray(centre) - (low + high) / 2) * (scale, -scale) + PIXELS / 2
            (left, top), (right, bottom) = np.clip(
                [middle - half, middle + half + 1], 0, PIXELS
            ).astype(int)
            picture[top:bottom, left:right] = colour

        for place in np.unique(places, axis=0):
            fill(place, (1, 1), GREY)
        for x, y, across, along in self._windows:
            for side in (-1, 1):
                fill((x + side * across, y), (0, along * scale), BLUE)
                fill((x, y + side * along), (across * scale, 0), BLUE)
        if self._windows:
            fill(places[self._scan], (2, 2), BLACK)
        return picture

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_native"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._native = Environment(self._survey._scans(), self._settings)
        # Each observation draws noise, so those are made again too.
        if self._windows:
            self._native.reset(self._scan, self._seed)
            self._native.observe()
        for action in self._actions:
            self._native.step(action)
            self._native.observe()

    def _observe(self) -> tuple[State, dict[str, Any]]:
        (inputs, values), (centre, radii), iow, error = self._native.observe()
        self._windows.append((centre[0], centre[1], radii[0], radii[1]))
        state = np.zeros(self._native.width(), np.float32)
        state[inputs] = values
        window = (centre[0], centre[1], max(radii[:2]))
        info = {"scan": self._scan, "window": window, "iow": iow, "error": error}
        return state, {**info, "centre": tuple(centre), "radii": tuple(radii)}
