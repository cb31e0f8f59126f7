"""Trains Stable-Baselines3's DQN on the paper's floor, with the paper's settings where it has them.

Usage: python stable_baselines_dqn.py [STEPS]
"""

import sys
import time

import numpy as np
import torch
import zoomloc
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import DummyVecEnv

SIDE_BY_SIDE = 128


def main(steps: int) -> None:
    whole = zoomloc.read_survey("ujiindoorloc:train")
    assert whole.y is not None
    rows = np.flatnonzero((whole.building == "1") & (whole.floor == "1"))
    rows = np.random.default_rng(1).permutation(rows)[: len(rows) * 4 // 5]
    floor = zoomloc.Survey(whole.X[rows], whole.y[rows], whole.access_points)

    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    # One update for every 128 transitions, as on the lockstep schedule.
    agent = DQN(
        "MlpPolicy",
        DummyVecEnv([lambda: zoomloc.WindowEnv(floor)] * SIDE_BY_SIDE),
        policy_kwargs={"net_arch": [512, 512]},
        learning_rate=0.001,
        gamma=0.1,
        buffer_size=2000,
        batch_size=100,
        train_freq=1,
        target_update_interval=1,
        exploration_fraction=0.5,
        exploration_final_eps=0.05,
        seed=1,
    )
    started = time.perf_counter()
    agent.learn(steps)
    seconds = time.perf_counter() - started

    env, ends = zoomloc.WindowEnv(floor), []
    for scan in range(len(floor)):
        (state, info), over = env.reset(seed=scan, options={"scan": scan}), False
        while not over:
            state, _, ended, cut, info = env.step(agent.predict(state, deterministic=True)[0])
            over = ended or cut
        ends.append((info["iow"], info["error"]))
    iow, error = np.mean(ends, axis=0)
    print(f"{steps} steps in {seconds:.0f} s; greedy pass: IoW {iow:.2f}, error {error:.1f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 2_000_000)
