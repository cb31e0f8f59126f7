"""The examples of docs/python.md, run as they stand."""

import re
import shutil
from pathlib import Path


def test_the_examples_run(folder, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    for name in ("survey.csv", "test.csv"):
        shutil.copy(folder / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        exec(example, names)  # noqa: S102
    assert names["positions"].shape == (120, 2) and (tmp_path / "building.model").exists()
