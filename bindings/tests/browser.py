"""Replays the walk in Chromium, from the package that is installed in this folder."""

import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import sync_playwright

REPLAY = """async () => {
  const zoomloc = await import("/node_modules/zoomloc/zoomloc.js");
  const { replay } = await import("/replay.mjs");
  await zoomloc.default();
  const bytes = new Uint8Array(await (await fetch("app.model")).arrayBuffer());
  return replay(zoomloc, bytes, await (await fetch("walk.txt")).text());
}"""

server = ThreadingHTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever, daemon=True).start()
quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
    page = browser.new_page()
    page.goto(f"http://127.0.0.1:{server.server_port}/")
    assert page.evaluate(REPLAY) == 200
print("Chromium agrees")
