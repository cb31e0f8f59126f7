import zoomloc


def test_a_stale_model_is_healed_into_a_copy(train, test, command, tmp_path):
    for name, seed in (("later.csv", 3), ("test.csv", 4)):
        command("simulate", "-o", tmp_path / name, "--walks", "--seed", seed, "--turnover", 0.4)
    later = zoomloc.read_survey(tmp_path / "later.csv").rssi()
    today = zoomloc.read_survey(tmp_path / "test.csv")
    model = zoomloc.Locator("knn").fit(train)
    before = model.score(today)
    assert not model.drift(test.rssi())["stale"]
    healed = model.heal(later)
    assert healed.drift_ == model.drift(later)
    assert len(healed.drift_["gone"]) == 14
    assert healed.score(today) > before == model.score(today)
    assert not healed.drift(today.rssi())["stale"]
