"""Runs `ispd tune` against a small simulated camera, and uses it as a script and as a browser would."""

import contextlib
import http.client
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from urllib.parse import urlsplit

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
except ImportError:
    webdriver = None

ISPD = os.environ.get("ISPD_PROGRAM", Path(__file__).resolve().parents[2] / "build/ispd")
CONFIG = """
version: 1
source: {type: simulated, size: 400x225, fps: 10, shake: 0, motion: 0}
stages: [{type: black_level}, {type: white_balance}, {type: demosaic}, {type: color_matrix}, {type: tone}]
sinks: [{type: file, name: <b>out, path: /dev/null, format: RGB24}]
"""


def until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain at line {condition.__code__.co_firstlineno}")
        time.sleep(0.05)
    return result


class Tune(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        (self.folder / "cam.yaml").write_text(CONFIG)
        self.socket = str(self.folder / "control")
        self.url = self.start_tune()
        self.address = urlsplit(self.url)

    def start(self, *arguments):
        process = subprocess.Popen([ISPD, *arguments, "--socket", self.socket], cwd=self.folder, text=True,
                                   env={**os.environ, "STATE_DIRECTORY": str(self.folder / "state")},
                                   stdout=subprocess.PIPE)
        self.addCleanup(process.communicate)
        self.addCleanup(process.terminate)
        return process

    def start_tune(self):
        return self.start("tune", "-q", "--listen", "127.0.0.1:0").stdout.readline().strip()

    def start_camera(self):
        camera = self.start("run", "-c", "cam.yaml")
        until(lambda: camera.poll() is not None or self.ask("frame").status == 200)
        self.assertIsNone(camera.poll())
        return camera

    def ask(self, resource="", body=None, headers={}, prefix=None):
        connection = http.client.HTTPConnection(self.address.netloc, timeout=120)
        connection.request("GET" if body is None else "POST", (prefix or self.address.path) + resource, body,
                           headers)
        response = connection.getresponse()
        response.text = response.read().decode("latin-1")
        connection.close()
        return response

    def command(self, name, **details):
        return self.ask("command", json.dumps({"command": name, **details}))


class Server(Tune):
    def test_needs_the_token(self):
        self.assertRegex(self.url, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/$")
        self.assertIn("default-src 'none'", self.ask().getheader("Content-Security-Policy"))
        another = urlsplit(self.start_tune()).path
        for prefix in "/", another, self.address.path[:-2] + "/":
            for resource, body in ("", None), ("main.js", None), ("frame", None), ("command", "{}"):
                self.assertEqual(self.ask(resource, body, prefix=prefix).status, 403)

    def test_refuses_other_origins_and_hosts(self):
        for headers, status in [({"Origin": f"http://{self.address.netloc}"}, 200),
                                ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
                                ({"Host": "[::1]:9000"}, 200),
                                ({"Origin": "http://other.example"}, 403),
                                ({"Origin": "http://127.0.0.1:1"}, 403),
                                ({"Origin": "null"}, 403),
                                ({"Host": "other.example", "Origin": "http://other.example"}, 403),
                                ({"Host": "127.0.0.1.other.example"}, 403)]:
            self.assertEqual(self.ask(headers=headers).status, status, headers)

    def test_does_not_take_a_port_for_a_host(self):
        tune = subprocess.run([ISPD, "tune", "--socket", self.socket, "--listen", "8642"],
                              capture_output=True, text=True, timeout=60)
        self.assertEqual(tune.returncode, 2)
        self.assertIn("is not HOST:PORT", tune.stderr)

    def test_refuses_large_and_malformed_requests(self):
        self.assertEqual(self.ask("command", " " * 70000).status, 413)
        self.assertEqual(self.ask("command", iter([b"{}"])).status, 411)
        self.assertEqual(self.ask("command", "{}", {"Content-Encoding": "gzip"}).status, 411)
        self.assertEqual(self.ask("command", "", {"Content-Length": str(2**40)}).status, 413)
        self.assertEqual(self.ask(headers={"Cookie": "a" * 4000}).status, 200)
        self.assertEqual(self.ask(headers={"Cookie": "a" * 20000}).status, 431)
        self.assertEqual(self.ask(headers={f"X-{n}": "a" * 200 for n in range(100)}).status, 431)
        for body in "{", "[]", '{"command": "watch"}', "[" * 4000 + "]" * 4000:
            self.assertEqual(self.ask("command", body).status, 400)
        self.assertEqual(self.ask("frame?width=nan").status, 400)
        self.assertEqual(self.ask("nothing.js").status, 404)
        self.assertIn("is ispd running?", self.command("status").text)

    def test_limits_the_number_of_clients(self):
        def connect():
            client = socket.create_connection((self.address.hostname, self.address.port), timeout=60)
            self.addCleanup(client.close)
            return client

        def is_served():
            with contextlib.suppress(ConnectionError):
                return self.ask().status == 200

        silent = [connect() for _ in range(32)]
        with self.assertRaises(ConnectionError):
            self.ask()
        for client in silent:
            self.assertEqual(client.recv(100), b"")
        until(is_served)

    def test_lets_go_of_the_camera_when_no_one_watches(self):
        def connected():
            # A connection that the service has accepted is listed under its socket's name.
            return re.search(rf" 03 +\d+ {re.escape(self.socket)}$", Path("/proc/net/unix").read_text(), re.M)

        self.start_camera()
        self.assertTrue(connected())
        until(lambda: not connected(), seconds=20)

    def test_zooms(self):
        self.start_camera()
        zoomed = until(lambda: self.ask("frame?zoomed=1&width=64&height=48&x=1&y=0").getheader("Frame-Facts"))
        self.assertEqual(json.loads(zoomed)["region"], [336, 0, 64, 48])


class InBrowser(Tune):
    def open_page(self):
        options = webdriver.ChromeOptions()
        for argument in "--headless=new", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage":
            options.add_argument(argument)
        options.add_argument("--disable-background-networking")
        options.add_argument("--window-size=1280,1200")
        self.browser = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        self.addCleanup(self.browser.quit)
        self.browser.get(self.url)

    def find(self, selector):
        return until(lambda: self.browser.find_elements("css selector", selector))[0]


@unittest.skipUnless(webdriver and shutil.which("chromedriver"), "needs python3-selenium and chromium-driver")
class Browser(InBrowser):
    def colourfulness(self):
        """The mean difference between the preview's red and blue."""
        return self.browser.execute_script("""
            const canvas = document.getElementById("preview");
            if (canvas.width === 0) return 0;
            const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
            let sum = 0;
            for (let i = 0; i < data.length; i += 4) sum += Math.abs(data[i] - data[i + 2]);
            return 4 * sum / data.length;""")

    def test_a_slider_changes_the_preview_and_its_saved_value_survives_a_restart(self):
        camera = self.start_camera()
        self.open_page()
        until(lambda: self.colourfulness() > 10)
        self.assertEqual(self.find("[data-section$=out] summary b").text, "<b>out")
        level = self.find("[data-key='black_level.level'] .resolved:not([hidden])")
        self.assertEqual(level.get_property("textContent"), "Auto is now 64")

        self.find("[id='color_matrix.enabled']").click()
        self.find("[data-section=color_matrix].off")
        self.find("#revert:enabled").click()
        self.find("[data-section=color_matrix]:not(.off)")

        row = "[data-key='tone.saturation']"
        self.find(f"{row} [type=range]").send_keys(webdriver.Keys.HOME)
        until(lambda: self.colourfulness() < 1)
        self.find("#save:enabled").click()
        self.find(f"{row} [data-origin=saved]")

        camera.kill()
        camera.wait()
        self.find("[data-state=offline]")
        self.start_camera()
        self.find("[data-state=streaming]")
        self.find("#curtain:empty")
        self.assertLess(self.colourfulness(), 1)
        self.browser.refresh()
        self.assertEqual(self.find(f"{row} [type=text]").get_property("value"), "0")


if __name__ == "__main__":
    outcome = unittest.main(exit=False).result
    sys.exit(1 if not outcome.wasSuccessful() else 77 if outcome.skipped else 0)
