import json
import pickle

import numpy as np
import pytest
import zoomloc
from sklearn import config_context
from sklearn.exceptions import DataConversionWarning
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline


def rooms(survey):
    return (survey.y[:, 0] // 16).astype(int) + 10 * survey.floor.astype(int)


def test_it_is_a_classifier_of_any_labels(train, test, tmp_path):
    model = zoomloc.RoomClassifier().fit(train.rssi(), rooms(train))
    shares, answers = model.predict_proba(test.rssi()), model.predict(test.rssi())
    assert list(model.classes_) == sorted(set(rooms(train)))
    assert np.allclose(shares.sum(axis=1), 1)
    assert (model.classes_[shares.argmax(axis=1)] == answers).all()
    accuracy = np.mean(answers == rooms(test))
    assert accuracy == model.score(test.rssi(), rooms(test)) > 0.8
    assert model.evaluate(test.rssi(), rooms(test))["room_hit"] == pytest.approx(accuracy)
    assert (pickle.loads(pickle.dumps(model)).predict(test.rssi()) == answers).all()
    model.save(tmp_path / "model")
    assert (zoomloc.load(tmp_path / "model").predict(test) == answers.astype(str)).all()

    silent = np.full((1, model.n_features_in_), np.nan)
    assert model.predict(silent)[0] in model.classes_
    assert model.locate(silent).status[0] == "no-signal"
    with pytest.warns(DataConversionWarning):
        assert model.score(test.rssi(), rooms(test)[:, None]) == accuracy
    assert np.allclose(model.predict_proba(silent), 1 / len(model.classes_))
    knn = zoomloc.RoomClassifier("knn")
    scores = cross_val_score(knn, train.X, rooms(train), groups=train.places, cv=GroupKFold(3))
    assert scores.min() > 0.6
    whole = cross_val_score(knn, train, rooms(train), groups=train.places, cv=GroupKFold(3))
    assert whole.min() > 0.6


def test_a_pipeline_routes_the_keywords_of_tracking(train, test):
    with config_context(enable_metadata_routing=True):
        model = zoomloc.RoomClassifier("knn").set_predict_proba_request(track=True)
        pipeline = make_pipeline(model).fit(train.rssi(), rooms(train))
        tracked = pipeline.predict_proba(test.rssi(), track=True)
    assert (tracked == model.predict_proba(test.rssi(), track=True)).all()
    assert (tracked != model.predict_proba(test.rssi())).any()


@pytest.mark.parametrize("way", ["track", "smooth"])
def test_tracking_is_the_commands(way, command, tmp_path):
    for name, seed in (("train.csv", 1), ("walk.csv", 2)):
        command("simulate", "--walks", "-o", tmp_path / name, "--scans", 400, "--seed", seed)
    model = zoomloc.Locator("knn").fit(zoomloc.read_survey(tmp_path / "train.csv"))
    model.save(tmp_path / "model")
    walk = zoomloc.read_survey(tmp_path / "walk.csv")
    rows = command("locate", tmp_path / "model", tmp_path / "walk.csv", "--json", f"--{way}")
    xs = [json.loads(row)["x"] for row in rows.splitlines()]
    ours = model.locate(walk, **{way: True}).x
    # The command prints millimetres.
    np.testing.assert_allclose(ours.round(3), xs, rtol=1e-12)
    assert ours.equals(model.locate(walk.rssi(), time=walk.time, walk=walk.walk, **{way: True}).x)
    assert model.evaluate(walk, **{way: True})["mean"] < model.evaluate(walk)["mean"]
