import json

import numpy as np
import pytest
import zoomloc


def test_score_takes_arrays_frames_and_files_alike(command, folder, train, test, tmp_path):
    model = zoomloc.Locator("knn").fit(train)
    rows, shifted = model.locate(test), test.y + [3.0, 4.0]
    shifted[0] = np.nan
    rows.to_csv(tmp_path / "rows.csv")
    frame, file, array = zoomloc.score(test, rows, tmp_path / "rows.csv", shifted)

    assert frame["errors"] == pytest.approx(np.hypot(*(model.predict(test) - test.y).T))
    assert frame["evaal"] == pytest.approx(model.evaluate(test)["evaal"], abs=1e-3)
    assert file["against_first"]["interval"] == [0, 0]
    assert (array["located"], array["mean"]) == (len(test) - 1, pytest.approx(5))
    assert array["against_first"]["interval"][0] > 0
    line = json.loads(command("score", folder / "test.csv", tmp_path / "rows.csv", "--json"))
    assert line["mean"] == file["mean"]
    with pytest.raises(ValueError, match="mine: 3 predictions for 120 scans"):
        zoomloc.score(test, {"mine": shifted[:3]})


def test_advice_and_privacy_carry_over_to_python(folder, tmp_path):
    path = tmp_path / "survey.csv"
    path.write_text("x,y,AP1\n1,2,61\n")
    with pytest.raises(ValueError, match="`missing=61`") as error:
        zoomloc.read_survey(path)
    assert "--" not in str(error.value)

    path.write_bytes((folder / "survey.csv").read_bytes())
    path.chmod(0o600)
    zoomloc.Locator("knn").fit(zoomloc.read_survey(path)).save(tmp_path / "model")
    assert (tmp_path / "model").stat().st_mode & 0o077 == 0
