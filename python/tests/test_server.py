"""The server, with Google's own client and with its page in Chromium."""

import json
import shutil

import googlemaps
import numpy as np
import pytest
import zoomloc
from playwright.sync_api import expect, sync_playwright

HOSTILE = '<img src=x onerror="document.title=1">'


def heard(survey, row):
    return survey.rssi().iloc[row].dropna().to_dict()


@pytest.fixture(scope="module")
def model(folder, train, small):
    zoomloc.Locator(settings=small).fit(train, room=[HOSTILE] * len(train)).save(folder / "page")
    return folder / "page"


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


def test_googles_client_gets_a_fix(train, test, tmp_path, serve):
    frame = train.to_frame()
    frame["lat"], frame["lon"] = frame.pop("y") / 110_574, 9 + frame.pop("x") / 111_320
    frame.to_csv(tmp_path / "degrees.csv", index=False)
    zoomloc.Locator("knn").fit(zoomloc.read_survey(tmp_path / "degrees.csv")).save(tmp_path / "m")
    with serve(tmp_path / "m", token="AIza-test") as url, pytest.MonkeyPatch.context() as patch:
        patch.setattr(googlemaps.geolocation, "_GEOLOCATION_BASE_URL", url)
        client = googlemaps.Client(key="AIza-test")
        points = [{"macAddress": ap, "signalStrength": dbm} for ap, dbm in heard(test, 50).items()]
        fix = client.geolocate(wifi_access_points=points)
        metres = [(fix["location"]["lng"] - 9) * 111_320, fix["location"]["lat"] * 110_574]
        assert np.linalg.norm(metres - test.y[50]) < fix["accuracy"] < 20
        error = client.geolocate(consider_ip=False)["error"]
        assert error["errors"][0]["reason"] == "notFound" and "no Wi-Fi" in error["message"]


def test_the_page_shows_a_search_and_the_errors(page, serve, model, folder, test):
    fix = zoomloc.load(model).locate(test).iloc[59]
    with serve(model, "--test", folder / "test.csv") as url:
        page.goto(url)
        page.get_by_label("Test scan", exact=True).fill("60")
        page.keyboard.press("Enter")
        expect(page.locator("#answer")).to_contain_text(f"{fix.x:.1f}, {fix.y:.1f}")
        expect(page.locator("#map circle.estimate")).to_be_visible()
        expect(page.locator("#map image.heat")).to_be_visible()
        expect(page.locator("#answer")).to_contain_text(HOSTILE)
        assert page.title() == "zoomloc" and page.locator("#map rect").count() > 5

        page.locator("#resolution").press("Home")
        page.locator("#resolution").press("ArrowRight")
        expect(page.locator("#map rect")).to_have_count(2)

        for key in ("ArrowLeft", "+"):
            before = page.locator("#places path").get_attribute("d")
            page.locator("#map").press(key)
            assert page.locator("#places path").get_attribute("d") != before
        page.locator("#worst button").first.press("Enter")
        expect(page.locator("#errors path")).to_have_count(4)
        expect(page.locator("#summary")).to_contain_text("120 scans")


def test_the_page_asks_for_the_token_and_takes_a_pasted_scan_on_a_phone(page, serve, model, test):
    page.set_viewport_size({"width": 360, "height": 700})
    fix = zoomloc.load(model).locate(test).iloc[0]
    as_iw = "".join(f"BSS {ap}(on w)\n\tsignal: {dbm} dBm\n" for ap, dbm in heard(test, 0).items())
    with serve(model, token="secret") as url:
        page.goto(url)
        page.get_by_label("This server needs its token").fill("secret")
        page.keyboard.press("Enter")
        for text, where, words in [
            (as_iw, "#answer", f"{fix.x:.1f}, {fix.y:.1f}"),
            ("nonsense here", "#problem", "no scanner's output"),
            (json.dumps({"readings": {"x": -50}}), "#answer", "no known access point"),
        ]:
            page.get_by_label("A scan", exact=True).fill(text)
            page.get_by_role("button", name="Locate").click()
            expect(page.locator(where)).to_contain_text(words)
        assert page.locator("html").bounding_box()["width"] == 360
        assert page.locator("aside").bounding_box()["width"] <= 360
