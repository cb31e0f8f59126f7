"""The peers of `cargo xtask bench`.

Each line of input is `[function, arguments]`, and each line of output `[seconds, numbers]`. What a
function builds once, such as an index, is cached outside its timing.
"""

import functools
import json
import sys
import time
from collections.abc import Callable
from typing import Any

import faiss
import numpy as np
import pandas as pd
import torch
from dqn import Learner, Training
from safetensors.numpy import load_file
from sklearn.neighbors import KNeighborsRegressor

Timed = tuple[float, Any]
ARRAYS: dict[str, np.ndarray] = {}


def timed(work: Callable[[], Any]) -> Timed:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def load(path: str) -> Timed:
    ARRAYS.update(load_file(path))
    return 0.0, []


def survey(name: str) -> tuple[np.ndarray, np.ndarray]:
    positions = ARRAYS[f"{name}.xy"].reshape(-1, 2)
    return ARRAYS[f"{name}.rssi"].reshape(len(positions), -1), positions


def our_learner(dropout: float) -> Learner:
    """A learner with the weights and the replay memory of ours."""
    count = len(ARRAYS["actions"])
    states, following = (torch.tensor(ARRAYS[k]).reshape(count, -1) for k in ("states", "next"))
    learner = Learner(states.shape[1], dropout)
    layers = [layer for layer in learner.network if isinstance(layer, torch.nn.Linear)]
    for i, layer in enumerate(layers):
        stored = torch.tensor(ARRAYS[f"network.{i}"]).reshape(-1, layer.out_features)
        layer.load_state_dict({"weight": stored[:-1].T, "bias": stored[-1]})
    actions, rewards, goes_on = (torch.tensor(ARRAYS[k]) for k in ("actions", "rewards", "goes_on"))
    learner.remember(states, actions.long(), rewards, following, goes_on)
    return learner


def losses(count: int) -> Timed:
    learner = our_learner(dropout=0.0)
    return 0.0, [float(learner.update(torch.arange(100))) for _ in range(count)]


def updates(count: int) -> Timed:
    learner = our_learner(dropout=0.1)
    learner.update()
    return timed(lambda: [learner.update() for _ in range(count)])[0], []


@functools.cache
def training() -> Training:
    return Training(*survey("train"))


def iterations(count: int) -> Timed:
    run = training()
    return timed(lambda: [run.iterate() for _ in range(count)])


def online(episodes: int, epsilon: float) -> Timed:
    """Plays one episode at a time from our learner's state. Returns their mean number of steps."""
    run = Training(*survey("train"))
    chosen = run.random.permutation(len(run.rssi))[:episodes]
    run.rssi, run.positions = run.rssi[chosen], run.positions[chosen]
    run.learner, run.together = our_learner(dropout=0.1), 1
    before = run.learner.seen
    return timed(lambda: run.play(epsilon, learn=True))[0], [(run.learner.seen - before) / episodes]


def scaled(rssi: np.ndarray, metric: str) -> np.ndarray:
    return rssi if metric == "euclidean" else (rssi.astype(float) / 105) ** np.e


@functools.cache
def regressor(metric: str) -> KNeighborsRegressor:
    rssi, positions = survey("train")
    model = KNeighborsRegressor(5, weights="distance", algorithm="brute", metric=metric)
    return model.fit(scaled(rssi, metric), positions)


def sklearn_batch(metric: str, count: int) -> Timed:
    model, queries = regressor(metric), scaled(survey("test")[0][:count], metric)
    return timed(lambda: model.kneighbors(queries)[0])


def sklearn_one_by_one(count: int) -> Timed:
    model, queries = regressor("euclidean"), survey("test")[0][:count]
    return timed(lambda: [model.predict(query[None]) for query in queries])


def faiss_euclidean(count: int) -> Timed:
    rssi, queries = survey("train")[0], survey("test")[0][:count]
    index = faiss.IndexFlatL2(rssi.shape[1])
    index.add(rssi)
    return timed(lambda: np.sqrt(index.search(queries, 5)[0]))


def read_csv(path: str) -> Timed:
    seconds, table = timed(lambda: pd.read_csv(path))
    values = table.filter(like="WAP").to_numpy()
    heard = values[values != 100]
    return seconds, [len(table), len(heard), heard.sum()]


FUNCTIONS: dict[str, Callable[..., Timed]] = {
    "load": load,
    "losses": losses,
    "updates": updates,
    "iterations": iterations,
    "online": online,
    "sklearn_euclidean": functools.partial(sklearn_batch, "euclidean"),
    "sklearn_sorensen": functools.partial(sklearn_batch, "braycurtis"),
    "sklearn_one_by_one": sklearn_one_by_one,
    "faiss_euclidean": faiss_euclidean,
    "read_csv": read_csv,
}

if __name__ == "__main__":
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(1)
    for line in sys.stdin:
        function, arguments = json.loads(line)
        seconds, numbers = FUNCTIONS[function](*arguments)
        print(json.dumps([seconds, np.ravel(numbers).tolist()]), flush=True)
