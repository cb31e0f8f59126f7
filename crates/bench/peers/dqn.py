"""The paper's agent with hard scaling, in PyTorch, with batched episodes."""

import numpy as np
import torch
from torch import Tensor, nn

ACTIONS, HISTORY, TOGETHER = 5, 10, 128
MEMORY, BATCH, DISCOUNT, TARGET = 2000, 100, 0.1, 0.5
DIRECTIONS = np.array([[-1, 1], [1, 1], [-1, -1], [1, -1], [0, 0]])


class Learner:
    def __init__(self, inputs: int, dropout: float) -> None:
        self.network = nn.Sequential(
            *(nn.Linear(inputs, 512), nn.ReLU(inplace=True), nn.Dropout(dropout)),
            *(nn.Linear(512, 512), nn.ReLU(inplace=True), nn.Dropout(dropout)),
            nn.Linear(512, ACTIONS),
        )
        self.without_dropout = nn.Sequential(
            *(m for m in self.network if type(m) is not nn.Dropout)
        )
        self.adam = torch.optim.Adam(self.network.parameters(), lr=1e-3, fused=True)
        self.memory: list[Tensor] = []
        self.seen = 0

    def remember(self, *columns: Tensor) -> None:
        """Stores states, actions, rewards, next states, and whether the episodes go on."""
        self.memory = self.memory or [c.new_zeros(MEMORY, *c.shape[1:]) for c in columns]
        slots = (self.seen + torch.arange(len(columns[0]))) % MEMORY
        for stored, column in zip(self.memory, columns, strict=True):
            stored[slots] = column
        self.seen += len(slots)

    def update(self, rows: Tensor | None = None) -> Tensor:
        rows = torch.randperm(min(self.seen, MEMORY))[:BATCH] if rows is None else rows
        states, actions, rewards, following, goes_on = (column[rows] for column in self.memory)
        with torch.no_grad():
            targets = rewards + DISCOUNT * goes_on * self.without_dropout(following).amax(1)
        values = self.network(states).gather(1, actions[:, None])[:, 0]
        loss = nn.functional.mse_loss(values, targets)
        self.adam.zero_grad()
        torch.autograd.backward(loss)
        self.adam.step()
        return loss.detach()


class Training:
    def __init__(self, rssi: np.ndarray, positions: np.ndarray) -> None:
        low, high = positions.min(0), positions.max(0)
        self.rssi, self.positions = rssi / np.float32(30), positions - (low + high) / 2
        self.site = (high - low).max() / 2 + TARGET
        self.learner = Learner(rssi.shape[1] + 3 + ACTIONS * HISTORY, dropout=0.1)
        self.random = np.random.default_rng(1)
        self.epsilon, self.together = 1.0, TOGETHER

    def iterate(self) -> float:
        """One iteration and its greedy pass. Returns that pass's mean IoW."""
        self.play(self.epsilon, learn=True)
        self.epsilon *= 0.995
        return self.play(0.0, learn=False)

    def play(self, epsilon: float, learn: bool) -> float:
        count, width = self.rssi.shape
        windows, iow = np.tile([0.0, 0.0, self.site], (count, 1)), np.zeros(count)
        states = np.zeros((count, width + 3 + ACTIONS * HISTORY), np.float32)

        def observe(rows: np.ndarray) -> None:
            rssi = self.rssi[rows]
            heard = rssi > 0
            rssi[heard] += self.random.standard_normal(heard.sum(), np.float32) / 3
            states[rows, :width] = rssi
            states[rows, width : width + 3] = windows[rows] / self.site
            radius = windows[rows, 2:]
            overlap = radius + TARGET - abs(windows[rows, :2] - self.positions[rows])
            iow[rows] = (overlap.clip(0, 2 * np.minimum(radius, TARGET)) / (2 * radius)).prod(1)

        observe(np.arange(count))
        waiting, rows = self.random.permutation(count), np.zeros(0, int)
        while len(rows) or len(waiting):
            room = self.together - len(rows)
            rows, waiting = np.concatenate([rows, waiting[:room]]), waiting[room:]
            before, iow_before = torch.from_numpy(states[rows]), iow[rows]
            actions = self.random.integers(ACTIONS, size=len(rows))
            greedy = self.random.random(len(rows)) >= epsilon
            if greedy.any():
                with torch.inference_mode():
                    actions[greedy] = self.learner.without_dropout(before[greedy]).argmax(1).numpy()

            windows[rows, :2] += DIRECTIONS[actions] * windows[rows, 2:] / 2
            windows[rows, 2] /= 2
            states[rows, width + 3 + ACTIONS :] = states[rows, width + 3 : -ACTIONS]
            states[rows, width + 3 : width + 3 + ACTIONS] = np.eye(ACTIONS)[actions]
            observe(rows)
            found = iow[rows] >= 0.5
            closer = ~found & (iow[rows] > iow_before)
            if learn:
                rewards = np.select([found, closer], [3, 1], -3).astype(np.float32)
                columns = (actions, rewards, states[rows], closer.astype(np.float32))
                updates = (self.learner.seen % self.together + len(rows)) // self.together
                self.learner.remember(before, *map(torch.from_numpy, columns))
                for _ in range(updates):
                    self.learner.update()
            rows = rows[closer & (windows[rows, 2] >= TARGET / 4)]
        return float(iow.mean())
