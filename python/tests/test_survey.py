from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import zoomloc


def test_a_file_becomes_arrays_and_frames(tmp_path):
    (tmp_path / "s.csv").write_text("a;b;Level;AP1;AP2\n1,5;2;1.0;-40;100\n3;4;2;7;-60\n")
    survey = zoomloc.read_survey(tmp_path / "s.csv", map={"x": "a", "y": "b"}, missing=7)
    expected = {"x": [1.5, 3], "y": [2, 4], "floor": ["1", "2"]}
    expected |= {"AP1": [-40, np.nan], "AP2": [np.nan, -60]}
    pd.testing.assert_frame_equal(survey.to_frame(), pd.DataFrame(expected), check_dtype=False)
    assert survey.building is None and list(survey.places) == [0, 1]


def test_parquet_as_pandas_writes_it_reads_like_the_text(train, tmp_path):
    frame = train.to_frame().astype({"floor": "category", train.access_points[0]: "Int8"})
    frame["time"] = pd.Timestamp("2026-01-02", tz="Europe/Paris")
    frame["notes"] = [[1, 2]] * len(frame)
    frame.to_parquet(tmp_path / "s.parquet", row_group_size=100)
    survey = zoomloc.read_survey(tmp_path / "s.parquet")
    for name in ("X", "y", "floor", "access_points"):
        np.testing.assert_array_equal(getattr(survey, name), getattr(train, name))


def test_errors_carry_the_commands_messages(tmp_path):
    (tmp_path / "s.csv").write_text("x,y,AP1\n1,2,-40\n1,2\n")
    with pytest.raises(ValueError, match="line 3: 2 values, but the header has 3"):
        zoomloc.read_survey(tmp_path / "s.csv")
    with pytest.raises(ValueError, match="ujiindoorloc"):
        zoomloc.read_survey("uji:train")
    with pytest.raises(FileNotFoundError):
        zoomloc.read_survey(tmp_path / "absent.csv")


def test_parquet_from_a_database_has_decimals_and_zoned_times(tmp_path):
    frame = pd.DataFrame({"x": [Decimal("1.250"), Decimal("-3.500")], "y": [0, 1]})
    frame["AP1"] = [Decimal("-40.5"), None]
    frame["time"] = pd.to_datetime(["2026-03-01 10:00", None]).tz_localize("Europe/Helsinki")
    frame.to_parquet(tmp_path / "survey")
    survey = zoomloc.read_survey(tmp_path / "survey")
    np.testing.assert_array_equal(survey.y, [[1.25, 0], [-3.5, 1]])
    np.testing.assert_array_equal(survey.X, [[-40.5], [np.nan]])
    assert pd.Timestamp(survey.time[0]) == frame["time"][0] and survey.time[1] is None


def test_damaged_parquet_is_an_error_and_prints_no_panic(tmp_path, capfd):
    whole = pd.DataFrame({"x": [1.0, 2.0], "y": [0, 1], "AP1": [-40, None]}).to_parquet()
    errors = []
    for at in range(4, len(whole) - 8):
        (tmp_path / "survey").write_bytes(whole[:at] + b"\x11" + whole[at + 1 :])
        try:
            zoomloc.read_survey(tmp_path / "survey")
        except ValueError as error:
            errors.append(str(error))
    assert any("is damaged" in error for error in errors)
    assert "panicked" not in capfd.readouterr().err


def test_scans_may_have_another_marker_than_the_survey():
    heard = np.array([[-40, -80, np.nan], [-60, -60, np.nan], [np.nan, -40, -50]])
    model = zoomloc.Locator("knn").fit(np.nan_to_num(heard, nan=-100), [[0, 0], [5, 0], [9, 0]])
    np.testing.assert_array_equal(model.predict(np.nan_to_num(heard)), model.predict(heard))


@pytest.mark.parametrize("name", ["time", "date"])
def test_a_time_of_an_unreadable_type_is_left_out(tmp_path, name):
    pd.DataFrame({"x": [1], "y": [2], name: [[2026, 3]], "AP1": [-40]}).to_parquet(tmp_path / "s")
    assert zoomloc.read_survey(tmp_path / "s").notes == [f"columns that are not read: `{name}`"]
