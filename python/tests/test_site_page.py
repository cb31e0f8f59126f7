"""From an empty folder to a live map, in Chromium."""

import itertools
import json
import math
import random
import re
import struct
import urllib.request
import zlib

import pytest
from playwright.sync_api import expect

HOSTILE = '<img src=x onerror="document.title=1">'
ROUTERS = [(0, 0), (20, 0), (0, 10), (20, 10), (10, 5), (5, 8)]


def picture(width, height):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header, rows = (
        struct.pack(">2I5B", width, height, 8, 0, 0, 0, 0),
        (b"\0" + b"\xdd" * width) * height,
    )
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )


def scanner(url, routers=ROUTERS):
    """Posts as find3's scanners do, from a point of a flat of 20 × 10 m."""
    turns = itertools.count()

    def post(x, y, scans=1):
        for turn in itertools.islice(turns, scans):
            dbm = [-40 - 25 * math.log10(1 + math.dist((x, y), at)) for at in routers]
            wifi = {f"ap{ap}": round(own - (turn * (ap + 1)) % 5) for ap, own in enumerate(dbm)}
            scan = {"d": HOSTILE, "f": "secret", "s": {"wifi": wifi}}
            urllib.request.urlopen(f"{url}/data", json.dumps(scan).encode())

    return post


def tap(page, x, y):
    page.locator("#map").scroll_into_view_if_needed()
    box = page.locator("#plan").bounding_box()
    page.mouse.click(box["x"] + box["width"] * x / 20, box["y"] + box["height"] * (1 - y / 10))


def unlock(page, url):
    page.goto(url)
    page.get_by_label("This server needs its token").fill("secret")
    page.keyboard.press("Enter")


@pytest.mark.parametrize("size", [(320, 640), (1280, 800)])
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
            page.get_by_role("button", name="Record").click()
            expect(page.locator("#visit-state")).to_contain_text("0 of 5 scans")
            post(x, y, 5)
            expect(page.locator("#covered")).to_contain_text(f"{5 * number} scans")
        page.get_by_role("button", name="Undo").last.click()
        expect(page.locator("#covered")).to_contain_text("30 scans on 6 visits")
        expect(page.locator("#advice")).to_contain_text("m from any place")
        first = json.loads((tmp_path / "places.jsonl").read_text().splitlines()[0])
        assert math.dist((first["x"], first["y"]), (2, 2)) < 0.3

        page.get_by_role("button", name="Train").click()
        expect(page.locator("#quality")).to_contain_text("mean error is", timeout=300_000)
        page.get_by_text("Put the site on the Earth").click()
        for x, place in ((1, "0, 9"), (19, "0, 9.000162")):
            tap(page, x, 5)
            page.get_by_label("Latitude, longitude").fill(place)
            page.get_by_role("button", name="Add", exact=True).click()
            expect(page.locator("#anchors")).to_contain_text(place)
        expect(page.locator("#anchor-state")).to_contain_text("is on the Earth")

        page.get_by_role("button", name="Live").click()
        post(18, 8, 4)
        expect(page.locator("#devices")).to_contain_text(
            re.compile(r": 1[5-9]\.\d, [5-9]\.\d, within")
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
            page.get_by_label("Room").fill(room)
            page.keyboard.press("Enter")
            expect(page.locator("#visit-state")).to_contain_text("0 of 20 scans")
            post(x, 5, 12)
            expect(page.locator("#visit-state")).to_contain_text("12 of 20 scans")
            page.get_by_role("button", name="Stop").click()
            expect(page.locator("#advice")).to_contain_text(f"{room}: only 12 scans")
        page.get_by_role("button", name="Train").click()
        expect(page.locator("#quality")).to_contain_text("room is right", timeout=300_000)
        post(2, 5)
        page.get_by_role("button", name="Live").click()
        expect(page.locator("#devices h3")).to_have_text("Kitchen")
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
