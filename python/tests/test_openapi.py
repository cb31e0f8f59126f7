"""The server's replies, held to its own description by a validator of JSON Schema."""

import json
import re
import time
import urllib.request

import jsonschema
from flat import picture, scanner


def test_every_reply_is_as_it_is_described(serve, tmp_path):
    with serve("--site", tmp_path / "site", token="secret") as url:
        api = json.load(urllib.request.urlopen(f"{url}/openapi.json"))
        unchecked = {
            (method, path): reply["content"]["application/json"]["schema"]
            for path, methods in api["paths"].items()
            for method, operation in methods.items()
            for status, reply in operation["responses"].items()
            if status.startswith("2") and "application/json" in reply.get("content", {})
        }
        schemas = dict(unchecked)

        def ask(request, body=None):
            method, path = request.split()
            data = body if isinstance(body, bytes) else json.dumps(body).encode()
            headers = {"Authorization": "Bearer secret"}
            sent = urllib.request.Request(url + path, data, headers, method=method)
            reply = json.load(urllib.request.urlopen(sent))
            route = next(
                (verb, pattern)
                for verb, pattern in schemas
                if verb == method.lower()
                and re.fullmatch(re.sub("{.*?}", "[^/]+", pattern), path.split("?")[0])
            )
            unchecked.pop(route, None)
            if isinstance(body, dict | list):
                content = api["paths"][route[1]][route[0]]["requestBody"]["content"]
                jsonschema.validate(body, content["application/json"]["schema"] | api)
            # A bare object would describe no key, and so pass none.
            strict = {"unevaluatedProperties": False, "components": api["components"]}
            jsonschema.validate(reply, schemas[route] | strict)
            return reply

        def finish(request):
            ask(request)
            while ask("GET /v1/status")["job"]["running"]:
                time.sleep(0.1)

        post = scanner(url, "phone")
        ask("PUT /v1/plan?metres_per_pixel=0.1", picture(200, 100))
        for x, y in [(2, 2), (10, 2), (18, 2), (2, 8), (10, 8), (18, 8)]:
            visit = {"device": "phone", "x": x, "y": y, "room": f"room {x}", "scans": 9}
            number = ask("POST /v1/visits", visit)["visit"]
            post(x, y, 5)
            ask(f"POST /v1/visits/{number}/end")
        anchors = [{"x": x, "y": 0, "lat": 0, "lon": x / 111_320} for x in (0, 20)]
        ask("PUT /v1/anchors", {"anchors": anchors})
        finish("POST /v1/train")
        finish("POST /v1/train")
        finish("POST /v1/heal")

        readings = {f"ap{number}": -55 - 2 * number for number in range(6)}
        points = [{"macAddress": ap, "signalStrength": dbm} for ap, dbm in readings.items()]
        find3 = {"d": "phone", "f": "secret", "s": {"wifi": readings}}
        for request, body in [
            ("POST /v1/locate", {"readings": readings, "device": "a", "track": True}),
            ("POST /v1/smooth", {"scans": [{"readings": readings}]}),
            ("POST /v1/geolocate", {"wifiAccessPoints": points}),
            ("POST /geolocation/v1/geolocate", {"wifiAccessPoints": points}),
            ("POST /data", find3),
            ("POST /passive", find3),
            ("POST /api/v1/settings/passive", {"family": "secret", "device": "ap0"}),
            ("POST /v1/packets", [{"device": "tag", "receiver": "hall", "rssi": -60}]),
            ("POST /v1/following", {"device": "tag"}),
            ("POST /v1/edits", {"edit": "remove-visit", "visit": 1}),
        ]:
            ask(request, body)
        for request in [
            "POST /v1/undo",
            "POST /v1/redo",
            "GET /v1/visits",
            "DELETE /v1/visits/2",
            "GET /v1/transmitters",
            "GET /v1/receivers",
            "GET /v1/devices",
            "GET /api/v1/location/secret/phone",
            "GET /api/v1/location_basic/secret/phone",
            "GET /api/v1/locations/secret",
            "DELETE /v1/devices/a",
            "POST /v1/restore",
        ]:
            ask(request)
        ask(f"POST /v1/models/{ask('GET /v1/status')['models'][0]['number']}/use")
        assert not unchecked
