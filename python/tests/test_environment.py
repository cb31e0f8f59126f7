import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from zoomloc import Survey, WindowEnv


@pytest.mark.parametrize(
    "settings", [{}, {"scaling": "adaptive", "init": "knn"}, {"scaling": 0.55}]
)
def test_it_passes_gymnasiums_checker(train, settings):
    check_env(WindowEnv(train, **settings), skip_render_check=True)


def test_an_episode_worked_by_hand():
    survey = Survey(np.array([[-45, np.nan], [-75, -60]]), np.array([[0, 0], [3, 3]]), ["a", "b"])
    env = WindowEnv(survey, noise=0, history=1, rewards=(5, 2, -1))
    state, info = env.reset(options={"scan": 1})
    assert list(state) == [1, 1.5, 0, 0, 1, 0, 0, 0, 0, 0] and info["window"] == (1.5, 1.5, 2)
    state, reward, ended, cut, info = env.step(1)
    assert list(state[2:]) == [0.5, 0.5, 0.5, 0, 1, 0, 0, 0]
    assert (reward, ended, cut, info["iow"]) == (2, False, False, 0.25)
    assert env.step(1)[1:3] == (5, True)
    env.reset(options={"scan": 0})
    assert env.step(1)[1:3] == (-1, True)


def test_a_wrong_setting_or_action_is_named(train):
    with pytest.raises(ValueError, match="threshold"):
        WindowEnv(train, threshold=2)
    env = WindowEnv(train)
    env.reset()
    with pytest.raises(ValueError, match="0 to 4"):
        env.step(5)


def test_a_pickled_episode_goes_on_as_the_original(train):
    env = pickle.loads(pickle.dumps(WindowEnv(train, render_mode=None)))
    env.reset(seed=1, options={"scan": 3})
    # One of the five moves comes closer, so that the episode goes on.
    action = next(a for a in range(5) if not pickle.loads(pickle.dumps(env)).step(a)[2])
    env.step(action)
    copy = pickle.loads(pickle.dumps(env))
    np.testing.assert_equal(copy.step(4), env.step(4))
    np.testing.assert_equal(copy.reset(), env.reset())
    vector = gymnasium.vector.SyncVectorEnv([lambda: env, lambda: copy])
    assert len(vector.reset(seed=1)[0]) == 2


def test_the_picture_has_north_at_the_top():
    survey = Survey(np.array([[-45, np.nan], [-75, -60]]), np.array([[0, 0], [3, 3]]), ["a", "b"])
    env = WindowEnv(survey, render_mode="rgb_array")
    env.reset(options={"scan": 1})
    env.step(1)
    picture = env.render()
    # 3.6 units fill 512 pixels around (1.5, 1.5), and the new window has a corner there.
    assert picture.shape == (512, 512, 3) and list(picture[42, 469]) == [0, 0, 0]
    assert list(picture[469, 42]) == [160] * 3 and list(picture[256, 300]) == [0, 114, 178]
    assert list(picture[256, 200]) == [255] * 3 and WindowEnv(survey).render() is None


@pytest.mark.parametrize(("moves", "count"), [("nine", 9), ("bisection", 4), ("bisection-3d", 6)])
def test_the_actions_and_the_observation_follow_the_moves(train, moves, count):
    env = WindowEnv(train, moves=moves, history=2)
    state, before = env.reset(seed=1)
    assert env.action_space.n == count
    state, _, _, _, after = env.step(count - 1)
    assert list(state[-2 * count :]) == [0] * (count - 1) + [1] + [0] * count
    shrunk = [b > a for b, a in zip(before["radii"], after["radii"], strict=True)]
    assert (
        shrunk == {9: [True, True, False], 4: [False, True, False], 6: [False, False, True]}[count]
    )
    with pytest.raises(ValueError, match=f"0 to {count - 1}"):
        env.step(count)
