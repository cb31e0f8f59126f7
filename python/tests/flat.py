"""A flat of 20 × 10 m: its plan, its scanners, and taps on the page."""

import itertools
import json
import math
import struct
import urllib.request
import zlib

HOSTILE = '<img src=x onerror="document.title=1">'
SIZES = [(320, 640), (1280, 800)]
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


def scanner(url, device=HOSTILE):
    """Posts as find3's scanners do, from a point of a flat of 20 × 10 m."""
    turns = itertools.count()

    def post(x, y, scans=1):
        for turn in itertools.islice(turns, scans):
            dbm = [-40 - 25 * math.log10(1 + math.dist((x, y), at)) for at in ROUTERS]
            wifi = {f"ap{ap}": round(own - (turn * (ap + 1)) % 5) for ap, own in enumerate(dbm)}
            scan = {"d": device, "f": "secret", "s": {"wifi": wifi}}
            urllib.request.urlopen(f"{url}/data", json.dumps(scan).encode())

    return post


def tap(page, x, y, size=(20, 10)):
    page.locator("#map").scroll_into_view_if_needed()
    box = page.locator("#plan").bounding_box()
    page.mouse.click(
        box["x"] + box["width"] * x / size[0], box["y"] + box["height"] * (1 - y / size[1])
    )


def unlock(page, url):
    page.goto(url)
    page.get_by_label("This server needs its token").fill("secret")
    page.keyboard.press("Enter")


def ask(url, request, body=None):
    method, path = request.split()
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"Authorization": "Bearer secret"}
    return json.load(
        urllib.request.urlopen(urllib.request.Request(url + path, data, headers, method=method))
    )
