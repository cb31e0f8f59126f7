"""From an empty folder to a live map, in Chromium."""

import itertools
import json
import math
import random
import re
import urllib.request

import pytest
from flat import HOSTILE, SIZES, picture, scanner, tap, unlock
from playwright.sync_api import expect


@pytest.mark.parametrize("size", SIZES)
def test_a_plan_is_scaled_tapped_trained_on_and_shows_the_device(page, serve, tmp_path, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    with serve("--site", tmp_path, token="secret") as url:
        post = scanner(url)
        unlock(page, url)
        expect(page.locator("#command")).to_contain_text(f"--post {url}")
        page.get_by_text("Add a floor plan").click()
        upload = {"name": "flat.png", "mimeType": "image/png", "buffer": picture(400, 200)}
        page.get_by_label("Picture").set_input_files(upload)
        expect(page.locator("#plan")).to_be_visible()
        tap(page, 2, 5)
        tap(page, 18, 5)
        page.get_by_label("Length in metres").fill("16")
        page.get_by_role("button", name="Save the plan").click()
        expect(page.locator("#plan-save")).to_be_hidden()
        expect(page.locator("#plan")).to_be_visible()

        post(0, 0)
        expect(page.get_by_label("Device", exact=True)).to_have_value(HOSTILE)
        for number, (x, y) in enumerate([(9, 1), *itertools.product((2, 10, 18), (2, 8))], 1):
            tap(page, x, y)
            page.get_by_role("button", name="Record", exact=True).click()
            expect(page.locator("#visit-state")).to_contain_text("0 of 5 scans")
            post(x, y, 5)
            expect(page.locator("#covered")).to_contain_text(f"{5 * number} scans")
        page.get_by_role("button", name="Delete").last.click()
        expect(page.locator("#covered")).to_contain_text("30 scans on 6 visits")
        expect(page.locator("#advice")).to_contain_text("m from any place")
        first = json.loads((tmp_path / "places.jsonl").read_text().splitlines()[0])
        assert math.dist((first["x"], first["y"]), (2, 2)) < 0.3

        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.locator("#quality")).to_contain_text("mean error is", timeout=300_000)
        page.get_by_text("Put the site on the Earth").click()
        for x, place in ((1, "0, 9"), (19, "0, 9.000162")):
            tap(page, x, 5)
            page.get_by_label("Latitude, longitude").fill(place)
            page.get_by_role("button", name="Add", exact=True).click()
            expect(page.locator("#anchors")).to_contain_text(f"{place[3:]}° E")
        expect(page.locator("#anchor-state")).to_contain_text("is on the Earth")

        page.get_by_role("button", name="Live").click()
        post(18, 8, 4)
        expect(page.locator("#devices")).to_contain_text(
            re.compile(r"1[5-9]\.\d, [5-9]\.\d, within")
        )
        expect(page.locator("#map text")).to_have_text(HOSTILE)
        assert page.title() == "zoomloc"
        assert page.evaluate("document.documentElement.scrollWidth") == size[0]


def test_rooms_need_no_map_and_scans_from_elsewhere_withdraw_the_error(page, serve, tmp_path):
    with serve("--site", tmp_path, token="secret") as url:
        post = scanner(url)
        post(0, 0)
        unlock(page, url)
        for room, x in (("Kitchen", 2), ("Office", 18)):
            page.get_by_label("Room", exact=True).fill(room)
            page.keyboard.press("Enter")
            expect(page.locator("#visit-state")).to_contain_text("0 of 20 scans")
            post(x, 5, 12)
            expect(page.locator("#visit-state")).to_contain_text("12 of 20 scans")
            page.get_by_role("button", name="Stop").click()
            expect(page.locator("#advice")).to_contain_text(f"{room}: only 12 scans")
        page.get_by_role("button", name="Train", exact=True).click()
        expect(page.locator("#quality")).to_contain_text("room is right", timeout=300_000)
        post(2, 5)
        page.get_by_role("button", name="Live").click()
        expect(page.locator("#devices")).to_contain_text("Kitchen")
        expect(page.locator("#map")).to_be_hidden()

        # One of the six routers is still heard, among thirty that the survey does not know.
        draw = random.Random(1)
        for _ in range(300):
            wifi = {f"other{ap}": draw.randint(-60, -50) - ap for ap in range(30)}
            scan = {"d": "phone", "f": "secret", "s": {"wifi": {"ap0": -85, **wifi}}}
            urllib.request.urlopen(f"{url}/data", json.dumps(scan).encode())
        expect(page.locator("#stale-text")).to_contain_text("do not fit the survey", timeout=90_000)
        expect(page.locator("#quality")).to_contain_text("error is unknown")
        expect(page.locator("#stale-text")).to_be_visible()
        expect(page.locator("#heal")).to_be_hidden()
