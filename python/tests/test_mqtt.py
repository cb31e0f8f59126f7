"""Publishing for Home Assistant, against mosquitto with a password and TLS."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest
import zoomloc

MOSQUITTO = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")


def run(*line):
    subprocess.run([*map(str, line)], check=True, capture_output=True)


@pytest.fixture
def broker(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    key, certificate, passwords = (tmp_path / name for name in ("key", "certificate", "passwords"))
    request = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=broker",
        "-addext",
    ]
    extensions = ["subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    run(*request, *extensions, "-keyout", key, "-out", certificate)
    run("mosquitto_passwd", "-b", "-c", passwords, "home", "p@ss")
    (tmp_path / "conf").write_text(
        f"user root\nlistener {port} 127.0.0.1\npassword_file {passwords}\n"
        f"certfile {certificate}\nkeyfile {key}\n"
    )

    @contextlib.contextmanager
    def running():
        with subprocess.Popen([MOSQUITTO, "-c", tmp_path / "conf"]) as process:
            try:
                yield
            finally:
                process.terminate()

    def messages(topic, count, *more):
        """What is retained or comes next, once the broker is up."""
        login = f"-h 127.0.0.1 -p {port} --cafile {certificate} -u home -P p@ss".split()
        line = ["mosquitto_sub", *login, "-v", "-W", "2", "-C", str(count), "-t", topic, *more]
        lines = subprocess.run(
            line, check=False, capture_output=True, text=True
        ).stdout.splitlines()
        return dict(line.split(" ", 1) for line in lines)

    options = ["--mqtt", f"mqtts://home:p%40ss@127.0.0.1:{port}", "--mqtt-ca", certificate]
    return running, messages, options


def eventually(look):
    for _ in range(100):
        if found := look():
            return found
        time.sleep(0.1)
    pytest.fail("it never came")


def test_tracked_devices_are_discovered_across_restarts(broker, serve, train, test, tmp_path):
    running, messages, options = broker
    zoomloc.Locator("knn").fit(train, room=["hall"] * len(train)).save(tmp_path / "model")
    readings = test.rssi().iloc[0].dropna().to_dict()
    with contextlib.ExitStack() as server:
        url = server.enter_context(serve(tmp_path / "model", *options, notes="MQTT broker"))

        def post(device, track=True):
            body = json.dumps({"readings": readings, "device": device, "track": track}).encode()
            return json.load(urllib.request.urlopen(f"{url}/v1/locate", body))

        def discovered():
            post("untracked", track=False)
            post("A/+/#")
            return len(found := messages("homeassistant/#", 7)) == 7 and found

        # It answers while there is no broker.
        answer = post("A/+/#")
        with running():
            eventually(discovered)
        with running():
            configs = {
                topic.split("/")[3]: json.loads(own)
                for topic, own in eventually(discovered).items()
            }
            assert set(configs) == {"room", "probability", "floor", "x", "y", "presence", "hall"}
            assert all(own["expire_after"] for key, own in configs.items() if key != "presence")
            topic = configs["room"]["state_topic"]
            availability, own = (entry["topic"] for entry in configs["presence"]["availability"])
            assert own == topic
            assert topic.count("/") == 2 and not set("+#") & set(topic)
            assert messages("zoomloc/#", 2, "--retained-only") == {availability: "online"}

            with ThreadPoolExecutor() as pool:
                coming = pool.submit(eventually, lambda: messages("zoomloc/+/state", 1))
                eventually(
                    lambda: post("untracked", track=False) and post("A/+/#") and coming.done()
                )
            state = json.loads(coming.result()[topic])
            assert (state["device"], state["room"], state["floor"]) == (
                "A/+/#",
                "hall",
                answer["floor"],
            )
            server.close()
            eventually(lambda: messages(availability, 1) == {availability: "offline"})
