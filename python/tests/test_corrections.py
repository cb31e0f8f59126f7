"""Every slip on a site's page can be put right, at a phone's size and a desktop's."""

import itertools
import math
import re
import socket
import time

import pytest
from flat import SIZES, ask, picture, scanner, tap, unlock
from playwright.sync_api import expect

PLACES = list(itertools.product((2, 10, 18), (2, 8)))
TRAINING = 300_000


@pytest.fixture(params=SIZES, ids=["phone", "desktop"])
def page(page, request):
    page.set_viewport_size(dict(zip(("width", "height"), request.param, strict=True)))
    yield page
    assert page.evaluate("document.documentElement.scrollWidth") == request.param[0]


@pytest.fixture
def site(serve, tmp_path):
    """The flat, surveyed at six places with the room `west` or `east`."""
    with serve("--site", tmp_path, token="secret") as url:
        ask(url, "PUT /v1/plan?floor=Ground&metres_per_pixel=0.05", picture(400, 200))
        post = scanner(url, "phone")
        for x, y in PLACES:
            room = "west" if x < 10 else "east"
            visit = {"device": "phone", "x": x, "y": y, "floor": "Ground", "room": room}
            ask(url, "POST /v1/visits", visit)
            post(x, y, 5)
        yield url


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def reply(page, text):
    page.locator("#reply").fill(text)
    press(page, "OK")


def last_edit(page, words):
    expect(page.locator("#last-edit")).to_contain_text(words)


def places(url):
    visits = ask(url, "GET /v1/visits")["visits"]
    return [(visit["x"], visit["y"]) for visit in visits if "x" in visit]


def upload(width, height):
    return {"name": "plan.png", "mimeType": "image/png", "buffer": picture(width, height)}


def add_plan(page, name, size):
    page.get_by_text("Add a floor plan").click()
    page.get_by_label("Picture").set_input_files(upload(20 * size[0], 20 * size[1]))
    expect(page.locator("#plan-state")).to_contain_text("Tap one end")
    tap(page, 1, 5, size)
    tap(page, 19, 5, size)
    page.get_by_label("Length in metres").fill("18")
    page.get_by_label("Floor's name").fill(name)
    press(page, "Save the plan")


def add_anchor(page, x, place):
    tap(page, x, 5)
    page.get_by_label("Latitude, longitude").fill(place)
    press(page, "Add")


def test_a_scale_and_a_picture_are_corrected_and_undone(page, site):
    unlock(page, site)
    page.get_by_text("Correct floor Ground").click()
    press(page, "Correct the scale")
    tap(page, 2, 5)
    tap(page, 18, 5)
    reply(page, "32")
    last_edit(page, "Last: scaling floor Ground")
    assert math.dist(places(site)[-1], (36, 16)) < 0.6
    press(page, "Undo")
    last_edit(page, "Undone: scaling")
    assert places(site) == PLACES
    press(page, "Redo")
    last_edit(page, "Last: scaling")
    press(page, "Undo")
    expect(page.locator("#floor-state")).to_have_text("Its plan is 20.0 by 10.0 m.")

    # The new picture has 10 m more to the west.
    page.locator("#floor-file").set_input_files(upload(600, 200))
    for x in (1, 19):
        expect(page.locator("#prompt")).to_be_visible()
        tap(page, x, 5)
    expect(page.locator("#prompt")).to_contain_text("This is the new picture")
    for x in (11, 29):
        tap(page, x, 5, (30, 10))
    last_edit(page, "replacing the plan")
    assert places(site) == PLACES
    tap(page, 12, 2, (30, 10))
    expect(page.locator("#visit-state")).to_contain_text(re.compile(r"at (1\.[7-9]|2\.[0-3]), "))


def test_anchors_are_checked_shown_and_hold_on_floors_that_are_lined_up(page, site):
    unlock(page, site)
    page.get_by_text("Put the site on the Earth").click()
    add_anchor(page, 1, "152, 9")
    expect(page.locator("#anchor-problem")).to_contain_text("between −90 and 90")
    add_anchor(page, 1, "52.5, ")
    expect(page.locator("#anchor-problem")).to_contain_text("as two numbers")
    add_anchor(page, 1, "0, 9")
    expect(page.locator("#anchor-state")).to_have_text("One more is needed.")
    page.reload()
    expect(page.locator("#map text.anchor")).to_have_text("1")
    page.get_by_text("Put the site on the Earth").click()
    add_anchor(page, 19, "0, 9.008162")
    expect(page.locator("#anchor-problem")).to_contain_text("m apart on the plan")
    add_anchor(page, 19, "0, 9.000162")
    expect(page.locator("#anchor-state")).to_contain_text("once a model gives positions")

    for name, cause in (("", "needs a name"), ("ground", "There is a floor ground already")):
        add_plan(page, name, (26, 10))
        expect(page.locator("#plan-problem")).to_contain_text(cause)
        page.get_by_text("Add a floor plan").click()
        expect(page.locator("#recording")).to_be_visible()
    tap(page, 4, 4)
    add_plan(page, "First", (26, 10))
    expect(page.locator("#apart")).to_contain_text("gives no latitude")
    expect(page.locator("#visit-state")).to_contain_text("Stand at floor Ground")

    page.locator("#floor-title").click()
    press(page, "Line up with another floor")
    for x in (7, 25):
        tap(page, x, 5, (26, 10))
    expect(page.locator("#prompt")).to_contain_text("Now on floor Ground")
    for x in (1, 19):
        tap(page, x, 5)
    last_edit(page, "lining up floor First")
    expect(page.locator("#apart")).to_be_hidden()
    tap(page, 16, 5, (26, 10))
    expect(page.locator("#visit-state")).to_contain_text(re.compile(r"First, (9\.[6-9]|10\.[0-4])"))

    press(page, "Rename the floor")
    reply(page, "Attic")
    expect(page.get_by_label("Floor", exact=True)).to_have_value("floor Attic")
    press(page, "Remove the floor")
    press(page, "Remove")
    expect(page.get_by_label("Floor", exact=True)).to_be_hidden()
    press(page, "Train")
    expect(page.locator("#anchor-state")).to_contain_text("Answers have a", timeout=TRAINING)
    press(page, "Live")
    scanner(site, "phone")(10, 2)
    expect(page.locator("#devices")).to_contain_text(re.compile(r"0\.0000\d\d, 9\.0000\d\d"))


def test_visits_rooms_devices_and_transmitters_are_corrected(page, site):
    post = scanner(site, "laptop")
    for number in range(60):
        ask(site, "POST /v1/visits", {"device": "laptop", "room": f"room {number}", "scans": 1})
        post(5, 5)
    unlock(page, site)
    page.locator("#visits").get_by_role("button", name="Delete").nth(5).dblclick()
    expect(page.locator("#covered")).to_contain_text("on 65 visits")
    time.sleep(1)
    expect(page.locator("#covered")).to_contain_text("on 65 visits")

    press(page, "Show older visits")
    expect(page.locator("#visits li").last).to_contain_text("5 scans by phone")
    press(page, "Move west, at 2.0, 2.0")
    tap(page, 5, 6)
    last_edit(page, "moving the visit at 2.0, 2.0")
    assert math.dist(places(site)[0], (5, 6)) < 0.3

    page.get_by_text("Rooms", exact=True).click()
    press(page, "Rename west")
    reply(page, "EAST")
    last_edit(page, "merging west into east")
    press(page, "Delete east")
    press(page, "Delete")
    last_edit(page, "deleting east")

    page.locator("summary", has_text="Devices").click()
    press(page, "Forget laptop")
    press(page, "Delete its 59 scans")
    expect(page.locator("#covered")).to_contain_text("30 scans on 6 visits")
    expect(page.locator("#known-devices")).not_to_contain_text("laptop")

    page.get_by_text("Transmitters", exact=True).click()
    press(page, "Leave out ap3")
    expect(page.get_by_role("button", name="Take back ap3")).to_be_visible()


def test_the_models_are_listed_and_say_when_the_survey_has_changed(page, site):
    unlock(page, site)
    for count in (1, 2):
        press(page, "Train")
        expect(page.locator("#models li", has_text="Trained")).to_have_count(
            count, timeout=TRAINING
        )
        expect(page.locator("#outdated")).to_be_hidden()
        press(page, "Undo")
        expect(page.locator("#outdated")).to_contain_text("The survey has changed")
    expect(page.locator("#models li").first).to_contain_text(re.compile(r"25 scans.*in use"))
    page.locator("#models").get_by_role("button", name="Use").click()
    expect(page.locator("#models li").last).to_contain_text(re.compile(r"30 scans.*in use"))
    for _ in range(2):
        press(page, "Redo")
    expect(page.locator("#outdated")).to_be_hidden()


def test_a_tap_or_a_scan_that_does_not_count_says_why(page, site):
    pictures = []
    page.on("request", lambda request: "/plans/" in request.url and pictures.append(request))
    unlock(page, site)
    expect(page.locator("#plan")).to_be_visible()
    tap(page, 10, 10.5)
    expect(page.locator("#visit-problem")).to_have_text("That tap lies outside the plan.")
    expect(page.get_by_role("button", name="Record", exact=True)).to_be_disabled()
    tap(page, 6, 6)
    press(page, "Record")
    scan = {"d": "phone", "f": "secret", "s": {"wifi": {f"ap{ap}": -50 - ap for ap in range(6)}}}
    expect(page.locator("#visit-state")).to_contain_text("0 of 5 scans")
    for _ in range(2):
        ask(site, "POST /data", scan)
    expect(page.locator("#visit-state")).to_contain_text(re.compile("1 of 5 scans.*from its cache"))
    assert len(pictures) == 1


def test_the_chosen_device_stays_through_a_restart(page, serve, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with serve("--site", tmp_path, token="secret", port=port) as url:
        scanner(url, "phone")(1, 1)
        unlock(page, url)
        expect(page.get_by_label("Device", exact=True)).to_have_value("phone")
    expect(page.locator("#problem")).to_contain_text("does not answer")
    with serve("--site", tmp_path, token="secret", port=port) as url:
        scanner(url, "neighbour")(9, 9)
        expect(page.locator("#device option")).to_have_count(2)
        page.get_by_label("Room", exact=True).fill("Hall")
        press(page, "Record")
        expect(page.locator("#visit-state")).to_contain_text("This device is not posting")
        assert ask(url, "GET /v1/visits")["visits"][0]["device"] == "phone"
    expect(page.locator("#problem")).to_be_visible()
    with serve("--site", tmp_path, token="another", port=port):
        expect(page.locator(".problem:visible")).to_have_text(["That token is wrong"])
