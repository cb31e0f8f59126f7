"""From receivers on mosquitto to a room in Home Assistant's topics, by way of the page."""

import contextlib
import json
import random
import socket
import subprocess
import threading
import time

import pytest
from flat import SIZES, ask, unlock
from playwright.sync_api import expect
from test_mqtt import MOSQUITTO, eventually

KEY = "00112233445566778899aabbccddeeff"
DBM = {"kitchen": (-52, -84), "office": (-83, -55)}


class Home:
    """A broker, two receivers, and all that Home Assistant would be sent."""

    def __init__(self, port):
        self.port, self.room, self.told = str(port), "kitchen", []
        self.is_over = threading.Event()

    def publish(self, topic, message, *more):
        line = ["mosquitto_pub", "-h", "127.0.0.1", "-p", self.port, "-t", topic, "-m", message]
        subprocess.run([*line, *more], check=True)

    def receive(self):
        noise = random.Random(1)
        while not self.is_over.wait(0.4):
            first, second = (dbm + noise.gauss(0, 2) for dbm in DBM[self.room])
            report = {"id": f"irk:{KEY}", "irk": KEY, "name": "Watch", "rssi": first}
            self.publish(f"espresense/devices/irk:{KEY}/kitchen", json.dumps(report))
            self.publish(f"espresense/devices/irk:{KEY}/office", json.dumps({"rssi": second}))
            other = {"id": "EE:EE:EE:00:00:02", "rssi": -90}
            self.publish("home/porch/BTtoMQTT/EEEEEE000002", json.dumps(other))

    def last(self, topic):
        lines = [line.rstrip("\n").split(" ", 1) for line in self.told]
        return next((text for own, text in reversed(lines) if own == topic), "")


@pytest.fixture
def home(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        home = Home(probe.getsockname()[1])
    (tmp_path / "conf").write_text(f"listener {home.port} 127.0.0.1\nallow_anonymous true\n")
    with contextlib.ExitStack() as stack:

        def start(*line, **pipes):
            process = stack.enter_context(subprocess.Popen(line, text=True, **pipes))
            stack.callback(process.terminate)
            return process

        broker = start(MOSQUITTO, "-c", tmp_path / "conf", stderr=subprocess.PIPE)
        next(line for line in broker.stderr if "running" in line)
        threading.Thread(target=broker.stderr.read, daemon=True).start()
        topics = ["-t", "zoomloc/#", "-t", "homeassistant/#"]
        line = ["mosquitto_sub", "-h", "127.0.0.1", "-p", home.port, "-v", *topics]
        listener = start(*line, stdout=subprocess.PIPE)
        threading.Thread(target=home.told.extend, args=[listener.stdout], daemon=True).start()
        receivers = threading.Thread(target=home.receive)
        receivers.start()
        yield home
        home.is_over.set()
        receivers.join()


def test_a_device_is_picked_learns_two_rooms_and_is_forgotten(home, serve, page, tmp_path):
    page.set_viewport_size(dict(zip(("width", "height"), SIZES[0], strict=True)))
    options = ["--mqtt", f"mqtt://127.0.0.1:{home.port}", "--receivers", "espresense,theengs"]
    with serve("--site", tmp_path / "site", *options, token="secret", notes="MQTT") as url:
        unlock(page, url)
        expect(page.locator("#heard li")).to_contain_text(["Watch (irk-", "ee:ee:ee:00:00:02"])
        page.locator("#heard button").first.click()
        page.get_by_role("button", name="OK", exact=True).click()
        expect(page.locator("#device")).to_have_value("Watch")
        eventually(lambda: "no-model" in home.last("zoomloc/watch/state"))
        home.publish("espresense/rooms/attic/status", "offline", "--retain")
        expect(page.locator("#receivers-title")).to_have_text("Receivers: 3 alive, 1 silent")

        for home.room in DBM:
            time.sleep(3)
            home.publish("zoomloc/watch/choose", home.room)
            eventually(lambda: home.room in home.last("zoomloc/watch/recording"))
            home.publish("zoomloc/watch/record", "PRESS")
            expect(page.locator("#visit-state")).to_contain_text("6 of 90", timeout=30_000)
            page.locator("#stop").click()
        expect(page.locator("#quality")).to_contain_text("the room is right", timeout=60_000)
        eventually(lambda: home.last("zoomloc/rooms/office/occupancy") == "ON")
        home.room = "kitchen"
        eventually(lambda: home.last("zoomloc/rooms/kitchen/occupancy") == "ON")
        assert json.loads(home.last("zoomloc/watch/state"))["room"] == "kitchen"
        assert page.evaluate("document.documentElement.scrollWidth") == SIZES[0][0]

        # The last will of another server.
        home.publish("zoomloc/status", "offline", "--retain")
        eventually(lambda: sum(line == "zoomloc/status online\n" for line in home.told) > 1)
        assert home.last("zoomloc/status") == "online"

        shown = json.dumps(ask(url, "GET /v1/receivers")) + "".join(home.told)
        stored = b"".join(path.read_bytes() for path in (tmp_path / "site").glob("*.*"))
        assert KEY not in shown and KEY.encode() not in stored
        assert "ee:ee" not in "".join(home.told) and b"ee:ee" not in stored

        page.get_by_role("button", name="Stop Watch").click()
        own = {line.split()[0] for line in home.told if "/zoomloc_watch/" in line}
        assert len(own) == 7
        eventually(lambda: all(home.last(topic) == "(null)" for topic in own))
        eventually(lambda: home.last("zoomloc/rooms/kitchen/occupancy") == "OFF")
