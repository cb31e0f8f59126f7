import _thread
import io
import json
import pickle
import signal
import threading

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
import zoomloc
from distributed import Client
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from zoomloc import Locator


def test_knn_equals_scikit_learn(train, test):
    X = test.rssi()[train.access_points].to_numpy()
    powed = [(np.nan_to_num(x.astype(float) + 105) / 105) ** np.e for x in (train.X, X)]
    theirs = KNeighborsRegressor(weights="distance", metric="braycurtis").fit(powed[0], train.y)
    ours = Locator("knn").fit(train.X, train.y)
    np.testing.assert_allclose(ours.predict(X), theirs.predict(powed[1]))
    errors = np.linalg.norm(theirs.predict(powed[1]) - test.y, axis=1)
    assert ours.score(X, test.y) == pytest.approx(-errors.mean())


def test_frames_match_by_name_and_markers_are_not_signals(train, test):
    model = Locator("knn").fit(train.rssi(), train.y, floor=train.floor.astype(float))
    expected = model.locate(test).drop(columns=["scan", "device"])
    assert (expected.floor == test.floor).mean() > 0.9
    frame = test.rssi().iloc[:, ::-1]
    marked = [frame.fillna(marker) for marker in (100, 0, -110)]
    others = [frame.rename(columns=str.upper), frame.astype("Int64"), pl.from_pandas(frame)]
    for X in marked + others:
        pd.testing.assert_frame_equal(model.locate(X), expected)
    assert model.locate(frame * np.nan).status.eq("no-signal").all()


def test_the_marker_of_training_holds_for_a_single_scan(train):
    X = np.nan_to_num(train.X)
    model, scan = Locator("knn").fit(X, train.y), np.where(X[:1] == 0, -90, X[:1])
    marked, empty = scan.copy(), scan.copy()
    marked[0, 0], empty[0, 0] = 0, np.nan
    np.testing.assert_array_equal(model.predict(marked), model.predict(empty))


def test_a_model_moves_between_python_and_the_command(folder, train, test, command, small):
    model = Locator(settings=small, seed=3).fit(train)
    model.save(folder / "python.model")
    config = "[zoom]\n" + "\n".join(f"{key} = {value}" for key, value in small.items())
    (folder / "small.toml").write_text(config)
    options = ["-o", folder / "command.model", "--seed", 3, "--config", folder / "small.toml"]
    command("train", folder / "survey.csv", *options)
    assert (folder / "command.model").read_bytes() == (folder / "python.model").read_bytes()

    rows = command("locate", folder / "python.model", folder / "test.csv")
    rows = pd.read_csv(io.StringIO(rows))
    for same in (model, zoomloc.load(folder / "command.model"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_allclose(same.predict(test).round(3), rows[["x", "y"]], rtol=1e-12)


def test_a_grid_search_over_a_pipeline_runs_on_a_dask_cluster(train):
    pipeline = make_pipeline(FunctionTransformer(), Locator("knn"))
    grid = {"locator__settings": [{"k": k} for k in np.array([1, 15])]}
    search = GridSearchCV(pipeline, grid, cv=GroupKFold(3), error_score="raise")
    alone = clone(search).fit(train.X, train.y, groups=train.places)
    cluster = Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, joblib.parallel_config("dask"):
        spread = search.set_params(n_jobs=2).fit(train.X, train.y, groups=train.places)
    scores = [done.cv_results_["mean_test_score"] for done in (alone, spread)]
    np.testing.assert_array_equal(*scores)
    assert spread.best_params_["locator__settings"] == {"k": 15}


def test_mistakes_are_ordinary_exceptions(train, tmp_path):
    model = Locator("knn").fit(train.X, train.y)
    for call, words in [
        (lambda: Locator("magic").fit(train), "magic"),
        (lambda: Locator("knn", settings={"kk": 1}).fit(train), "kk"),
        (lambda: Locator("knn").fit(train.X), "requires y"),
        (lambda: Locator("knn").fit(train.X, train.y[1:]), "650 rows, but y has 649"),
        (lambda: Locator("knn").fit(train.X, train.y * np.nan), "y, row 0"),
        (lambda: Locator("knn").fit(train.X, 50 + train.y / 1e5), "looks like degrees"),
        (lambda: Locator("knn").fit(train.X + 105, train.y), "not dBm"),
        (lambda: Locator("knn").fit(train.X[:0], train.y[:0]), "no scans"),
        (lambda: model.predict(train.X[:, 1:]), "number of columns"),
        (lambda: model.predict(train.X[0]), "shape"),
        (lambda: model.locate(train.X, coverage=2), "coverage"),
        (lambda: zoomloc.load(__file__), "not a zoomloc model"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()
    with pytest.raises(NotFittedError):
        Locator().predict(train.X)
    with pytest.raises(FileNotFoundError):
        zoomloc.load(tmp_path / "absent")


def test_training_frees_the_interpreter_and_stops_on_ctrl_c(train, request):
    # A background job starts with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    # The timer's thread can only run if the GIL is free, and the training would take days.
    threading.Timer(0.3, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        Locator(settings={"steps": 100_000_000}).fit(train)


def test_answers_are_read_from_the_belief(train, test, small):
    model = Locator(settings=small).fit(train)
    X = test.rssi().iloc[:5].copy()
    X.iloc[4] = np.nan
    *beliefs, nothing = model.belief(X)
    assert nothing is None
    for belief, row in zip(beliefs, model.locate(X).itertuples(), strict=False):
        assert belief.position == pytest.approx((row.x, row.y))
        assert belief.radius(0.9) == pytest.approx(row.radius)
        floors = belief.levels.set_index("floor").probability
        assert floors[row.floor] == pytest.approx(row.floor_probability)

        # Against points drawn from the components.
        random = np.random.default_rng(1)
        drawn = belief.components.sample(
            40_000, replace=True, weights="probability", random_state=1
        )
        offsets = drawn[["x", "y"]] + random.normal(size=(40_000, 2)) * drawn[["deviation"]].values
        offsets -= np.array(belief.position)
        inside = (offsets.abs() <= 2).all(axis=1)
        assert belief.probability_in(row.x, row.y, 2) == pytest.approx(inside.mean(), abs=0.01)
        south_east = inside & (offsets.x > 0) & (offsets.y < 0)
        south_east &= drawn.level == floors.index.get_loc(row.floor)
        heat = belief.heat_map(row.x, row.y, 2, cells=2)
        assert heat[0, 1] == pytest.approx(south_east.mean(), abs=0.01)


def test_walks_are_held_out_whole_and_a_hotspot_is_named(tmp_path, command):
    command("simulate", "-o", tmp_path / "walks.csv", "--scans", 400, "--walks")
    walks = zoomloc.read_survey(tmp_path / "walks.csv")
    assert Locator("knn").fit(walks).held_out_by_ == "walks"
    assert Locator("knn").fit(walks.X, walks.y).held_out_by_ == "places"
    with pytest.warns(UserWarning, match="AP99 is about -35"):
        model = Locator("knn").fit(walks.rssi().assign(AP99=-35), walks.y, walk=walks.walk)
    assert model.held_out_by_ == "walks"


@pytest.mark.parametrize("method", ["zoom", "knn"])
def test_python_trains_the_commands_bytes(method, folder, train, small, command, tmp_path):
    settings = small if method == "zoom" else {"k": 3}
    config = tmp_path / "settings.toml"
    config.write_text("".join(f"{method}.{key} = {value}\n" for key, value in settings.items()))
    options = ["--method", method, "--config", config]
    command("train", folder / "survey.csv", "-o", tmp_path / "command", *options)
    Locator(method, settings=settings).fit(train).save(tmp_path / "python")
    assert (tmp_path / "python").read_bytes() == (tmp_path / "command").read_bytes()


def test_motion_from_a_frame_and_an_export_give_the_commands_answers(command, tmp_path):
    walks, motion, app = (tmp_path / name for name in ("walks.csv", "motion.csv", "app.model"))
    command("simulate", "-o", walks, "--walks", "--motion", motion, "--scans", 600)
    survey = zoomloc.read_survey(walks)
    model = zoomloc.Locator(settings={"networks": 0}).fit(survey, motion=motion)
    model.export(app)
    assert json.loads(command("inspect", app, "--json"))["stride"] > 0
    rows = command("locate", app, walks, "--smooth", "--motion", motion, "--json").splitlines()
    found = model.locate(survey, smooth=True, motion=pd.read_csv(motion))
    assert np.allclose(found.x, [json.loads(row)["x"] for row in rows], atol=1e-3)
    assert not np.allclose(found.x, model.locate(survey, smooth=True).x, atol=1e-3)
    with pytest.raises(ValueError, match="track or smooth"):
        model.locate(survey, motion=motion)
