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
