"""The server, with Google's own client and with its page in Chromium."""

import json
import re
import shutil
import socket

import googlemaps
import numpy as np
import pytest
import zoomloc
from flat import SIZES, ask
from playwright.sync_api import expect

HOSTILE = '<img src=x onerror="document.title=1">'
SIDES = [("x", "width"), ("y", "height")]
MIDDLE = """selector => {
    const box = document.querySelector(selector)?.getBoundingClientRect();
    return box && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}"""


def heard(survey, row):
    return survey.rssi().iloc[row].dropna().to_dict()


@pytest.fixture(scope="module")
def model(folder, train, small):
    zoomloc.Locator(settings=small).fit(train, room=[HOSTILE] * len(train)).save(folder / "page")
    return folder / "page"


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
        expect(page.locator("#answer")).to_contain_text(
            f"{round(fix.x, 3):.1f}, {round(fix.y, 3):.1f}"
        )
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
        expect(page.locator("#summary")).to_contain_text("120 scans")


def rooms(survey):
    return np.where(survey.y[:, 0] < 24, "west", "east")


def is_in_view(page, selector):
    # Found and measured in one step, since each move of a search replaces all the marks.
    mark = page.wait_for_function(MIDDLE, arg=selector).json_value()
    frame = page.locator("#map").bounding_box()
    inside = all(0 < mark[axis] - frame[axis] < frame[side] for axis, side in SIDES)
    return inside and 0 < mark["y"] < page.viewport_size["height"]


def test_what_is_on_show_belongs_together_on_a_phone(page, serve, model, folder, test):
    page.set_viewport_size({"width": 320, "height": 600})
    fixes, number = zoomloc.load(model).locate(test), page.get_by_label("Test scan", exact=True)
    with serve(model, "--test", folder / "test.csv") as url:
        page.goto(url)
        advice = page.locator("#worst button").nth(1)
        expect(page.locator("#answer")).to_contain_text("Position")
        top = advice.evaluate("button => button.offsetTop")
        advice.click()
        assert advice.evaluate("button => button.offsetTop") == top
        assert advice.text_content().startswith(
            page.get_by_label("Floor", exact=True).input_value()
        )
        assert is_in_view(page, "#map rect.area")

        number.fill("2.5")
        number.press("Enter")
        expect(page.locator("#test-problem")).to_contain_text("whole numbers")
        # On a slow link the old answer and its slider go at once.
        waiting = []
        page.route("**/v1/locate", lambda route: waiting.append(route), times=1)
        with page.expect_request("**/v1/locate"):
            page.get_by_role("button", name="Next").click()
        expect(page.locator("#resolution")).to_be_hidden()
        page.get_by_role("button", name="Next").click()
        expect(page.locator("#answer")).to_contain_text(
            f"{round(fixes.x[1], 3):.1f}, {round(fixes.y[1], 3):.1f}"
        )
        waiting[0].continue_()
        page.reload()
        expect(page.locator("#answer")).to_contain_text(
            f"{round(fixes.x[1], 3):.1f}, {round(fixes.y[1], 3):.1f}"
        )
        expect(number).to_have_value("2")

        page.locator("#resolution").press("Home")
        page.locator("#resolution").press("ArrowRight")
        expect(page.locator("#resolution-text")).to_contain_text("after 1 move;")
        for _ in range(12):
            page.locator("#map").press("ArrowLeft")
        page.get_by_role("button", name="Fit").click()
        assert is_in_view(page, "#map path.estimate")

        page.get_by_text("Paste a scan").click()
        page.get_by_role("button", name="Locate").click()
        expect(page.locator("#paste-problem")).to_be_in_viewport()
        expect(page.locator("#answer")).to_be_empty()
        expect(number).to_have_value("")


def test_the_truth_is_marked_as_on_another_floor(page, serve, model, test, tmp_path):
    frame = test.to_frame().head(1).assign(floor="7")
    frame.to_csv(tmp_path / "upstairs.csv", index=False)
    with serve(model, "--test", tmp_path / "upstairs.csv") as url:
        page.goto(url)
        expect(page.locator("#map text")).to_have_text("truly on floor 7")
        expect(page.locator("#map path.truth")).to_have_count(0)


def test_the_page_asks_for_the_token_and_takes_a_pasted_scan_on_a_phone(page, serve, model, test):
    page.set_viewport_size({"width": 360, "height": 700})
    fix = zoomloc.load(model).locate(test).iloc[0]
    as_iw = "".join(f"BSS {ap}(on w)\n\tsignal: {dbm} dBm\n" for ap, dbm in heard(test, 0).items())
    with serve(model, token="secret") as url:
        page.goto(url)
        page.get_by_label("This server needs its token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.locator("#token-problem")).to_have_text("That token is wrong")
        page.get_by_label("This server needs its token").fill("secret")
        page.keyboard.press("Enter")
        expect(page.locator("#map")).to_be_visible()
        page.reload()
        for text, where, words in [
            (as_iw, "#answer", f"{round(fix.x, 3):.1f}, {round(fix.y, 3):.1f}"),
            ("nonsense here", "#paste-problem", "Paste one scan"),
            (json.dumps([{"readings": {"x": -50}}] * 2), "#paste-problem", "this is 2 scans"),
            (json.dumps({"readings": {"x": -50}}), "#answer", "no known access point"),
        ]:
            page.get_by_label("A scan", exact=True).fill(text)
            page.get_by_role("button", name="Locate").click()
            expect(page.locator(where)).to_contain_text(words)
        assert page.locator("html").bounding_box()["width"] == 360
        assert page.locator("aside").bounding_box()["width"] <= 360


@pytest.mark.parametrize("size", SIZES)
def test_the_scan_on_show_outlasts_another_view_and_another_model(
    page, serve, command, model, folder, train, test, tmp_path, size
):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    test.to_frame().assign(room=rooms(test)).to_csv(tmp_path / "test.csv", index=False)
    frame = train.to_frame().drop(columns=["x", "y"]).assign(room=rooms(train))
    frame.to_csv(tmp_path / "rooms.csv", index=False)
    shutil.copy(model, tmp_path / "m")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = (tmp_path / "m", "--test", tmp_path / "test.csv")
    floor, number = (page.get_by_label(name, exact=True) for name in ("Floor", "Test scan"))
    with serve(*arguments, notes="took up", port=port) as url:
        page.goto(url)
        number.fill(str(list(zoomloc.load(model).locate(test).floor).index("2") + 1))
        number.press("Enter")
        expect(floor).to_have_value("floor 2")
        page.get_by_role("button", name="Live").click()
        floor.select_option("floor 0")
        page.get_by_role("button", name="Try a scan").click()
        expect(floor).to_have_value("floor 2")

        page.get_by_text("Paste a scan").click()
        page.get_by_label("A scan", exact=True).fill(json.dumps({"readings": {"x": -50}}))
        page.get_by_role("button", name="Locate").click()
        for view in ("Live", "Try a scan"):
            expect(page.locator("#answer")).to_contain_text("no known access point")
            page.get_by_role("button", name=view).click()
        command("train", tmp_path / "rooms.csv", "-o", tmp_path / "m", "--method", "knn")
        expect(page.locator("#summary")).to_contain_text(
            re.compile(r"scans: the room is right for")
        )
        page.get_by_role("button", name="Use the model from before").click()
        expect(page.locator("#summary")).to_contain_text("120 scans: mean")
        expect(page.locator("#answer")).to_contain_text("no known access point")

    page.get_by_role("button", name="Locate").click()
    expect(page.locator("#paste-problem")).to_have_text(re.compile("^The server does not answer"))
    number.fill("7")
    number.press("Enter")
    expect(page.locator("#test-problem")).to_contain_text("does not answer")
    with serve(model, "--test", folder / "test.csv", port=port):
        expect(page.locator("#problem")).to_be_hidden()
        number.press("Enter")
        expect(page.locator("#answer")).to_contain_text("Position")


@pytest.mark.parametrize("size", SIZES)
def test_a_device_keeps_its_button_while_it_moves_and_is_found_on_its_floor(
    page, serve, model, test, size
):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    upstairs = np.flatnonzero(zoomloc.load(model).locate(test).floor == "2")
    with serve(model) as url:

        def post(device, row):
            scan = {"device": device, "track": True, "readings": heard(test, int(upstairs[row]))}
            ask(url, "POST /v1/locate", scan)

        post("a", 0)
        post("b", 0)
        page.goto(url)
        page.get_by_role("button", name="2 devices on floor 2").click()
        expect(page.locator("#map text")).to_have_count(2)
        first, second = page.locator("#devices button").all()
        second.focus()
        before = first.text_content()
        post("a", 9)
        expect(first).not_to_have_text(before)
        expect(second).to_be_focused()
