import contextlib
import os
import shutil
import subprocess
import sys

import pytest
import zoomloc
from playwright.sync_api import sync_playwright

os.environ["ZOOMLOC_OFFLINE"] = "1"
COMMAND = [sys.executable, "-m", "zoomloc"]


@pytest.fixture(scope="session")
def command():
    def run(*args):
        line = [*COMMAND, *map(str, args)]
        return subprocess.run(line, capture_output=True, text=True, check=True).stdout

    return run


@pytest.fixture(scope="session")
def folder(tmp_path_factory, command):
    folder = tmp_path_factory.mktemp("surveys")
    command("simulate", "-o", folder / "survey.csv", "--scans", 650, "--seed", 1)
    command("simulate", "-o", folder / "test.csv", "--scans", 120, "--seed", 2)
    return folder


@pytest.fixture(scope="session")
def train(folder):
    return zoomloc.read_survey(folder / "survey.csv")


@pytest.fixture(scope="session")
def test(folder):
    return zoomloc.read_survey(folder / "test.csv")


@pytest.fixture(scope="session")
def small():
    return {"networks": 1, "hidden": [32], "code": 16, "steps": 150}


@pytest.fixture(scope="session")
def serve():
    @contextlib.contextmanager
    def running(*args, token="", notes=None, port=0):
        line = [*COMMAND, "serve", *map(str, args), "--listen", f"127.0.0.1:{port}"]
        environment = os.environ | {"ZOOMLOC_TOKEN": token}
        with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, env=environment) as server:
            try:
                yield next(line for line in server.stderr if "listening" in line).split()[-1]
            finally:
                server.terminate()
            said = [line for line in server.stderr if not (notes and notes in line)]
            assert (said, server.wait()) == ([], 0)

    return running


@pytest.fixture
def page():
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        page, faults = browser.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda r: "//127.0.0.1:" in r.url or faults.append(r.url))
        yield page
        assert not faults
