"""Calibrates a running camera through `ispd tune`, as a script and as a browser would."""

import json
import math
import re
import shutil
import socket
import struct
import sys
import unittest

from test_tune import CONFIG, InBrowser, Tune, until, webdriver

# The same chain as the other tests', so that it needs no kernels of its own.
CAMERA = CONFIG.replace("fps: 10", "fps: 60, light: 300") + "sensor: model.yaml\n"
MODEL = """version: 1
greys: [{kelvin: 2000, red: 1.3, blue: 0.22}]
matrices: [{kelvin: 2000, matrix: [1, 0, 0, 0, 1, 0, 0, 0, 1]}]
"""


class Calibrating(Tune):
    def setUp(self):
        super().setUp()
        (self.folder / "cam.yaml").write_text(CAMERA)
        (self.folder / "model.yaml").write_text(MODEL)
        self.kept = self.folder / "state/tuning.calibration"

    def ok(self, name, **details):
        response = self.command(name, **details)
        self.assertEqual(response.status, 200, response.text)
        return json.loads(response.text)

    def set(self, key, value):
        self.ok("set", values={key: value})

    def red_from_red(self):
        """The first number of the matrix in use."""
        return float(self.ok("status")["auto"].get("color_matrix.matrix", "0").split(",")[0])

    def restart(self, camera):
        camera.terminate()
        camera.wait()
        return self.start_camera()

    def show(self, light):
        """Puts a file in the camera's place. Its lens darkens the corners."""
        counts = [round(64 + light / (1 + (math.hypot(x - 200, y - 112) / 300) ** 2))
                  for y in range(225) for x in range(400)]
        (self.folder / "shown.raw").write_bytes(struct.pack(f"<{len(counts)}H", *counts))
        source = "source: {type: file, path: shown.raw, format: SRGGB10, size: 400x225, fps: 60, loop: true}"
        (self.folder / "cam.yaml").write_text(re.sub("source: .*", source, CAMERA))

    def hot_pixels(self):
        """How many the running chain has been given."""
        with socket_to(self.socket) as channel:
            channel.write(b'{"command": "watch", "views": ["raw"]}\n')
            channel.flush()
            channel.readline()
            while True:
                channel.write(b'{"command": "frame"}\n')
                channel.flush()
                if stream := json.loads(channel.readline()).get("stream"):
                    return len(stream["sensor"].get("hot_pixels", []))


def socket_to(path):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        return connection.makefile("rwb")


class CalibrationRequests(Calibrating):
    def test_a_chart_improves_the_profile_and_leaves_the_balance_automatic(self):
        camera = self.start_camera()
        self.set("white_balance.gains", "2, 2")
        result = self.ok("calibrate", subject="chart", temperature=4500, file="elsewhere.yaml")
        self.assertEqual(result["overriding"], ["white_balance.gains"])
        self.ok("revert")
        self.assertGreater(result["before"], 8)
        self.assertLess(result["after"], 4)
        self.assertEqual(self.ask(result["picture"]).getheader("Content-Type"), "image/jpeg")
        until(lambda: self.red_from_red() > 1.3)
        self.ok("save")
        self.assertEqual((self.folder / "model.yaml").read_text(), MODEL)
        self.assertEqual(list(self.folder.rglob("elsewhere*")), [])
        self.assertRegex(self.ask("sensor.yaml").text, r"(?s)kelvin: 2000.*kelvin: 4500")

        self.restart(camera)
        until(lambda: self.red_from_red() > 1.3)
        for key in "white_balance.gains", "color_matrix.matrix":
            self.assertNotIn(key, self.ok("status")["values"])
        self.set("source.temperature", "3000")
        until(lambda: self.ok("status")["kelvin"] < 3600)

        self.ok("revert", what="calibration")
        until(lambda: self.red_from_red() == 1)
        self.assertIn("kelvin: 4500", (self.kept / "simulated.1.yaml").read_text())

    def test_hot_pixels_stay_with_their_unit(self):
        camera = self.start_camera()
        until(lambda: self.ok("status")["analogue_gain"] < 2)
        self.assertIn("cover the lens", self.command("calibrate", subject="dark").text)
        self.assertFalse(self.kept.exists())
        # AE has the sensor back.
        until(lambda: self.ok("status")["analogue_gain"] < 2)

        self.set("source.light", "0")
        self.assertIn("no chart was found", self.command("calibrate", subject="chart").text)
        self.assertIn("hot pixels: 8,", " ".join(self.ok("calibrate", subject="dark")["findings"]))
        self.assertEqual(self.hot_pixels(), 8)
        self.assertNotIn("hot_pixels", self.ask("sensor.yaml").text)
        self.assertNotIn("matrices", (self.kept / "simulated.yaml").read_text())
        camera = self.restart(camera)
        self.assertEqual(self.hot_pixels(), 8)

        # Another source takes the simulated camera's place.
        self.show(700)
        self.restart(camera)
        self.assertEqual(self.hot_pixels(), 0)
        result = self.ok("calibrate", subject="flat", temperature=4500)
        self.assertGreater(result["before"], 20)
        self.assertLess(result["after"], 1)
        self.assertEqual(self.ok("profile")["calibrated"], {"dark": False, "flat": True, "chart": False})
        self.assertIn("shading", (self.kept / "sensor.yaml").read_text())

    def test_a_mask_is_not_taken_for_the_sensor(self):
        self.start_camera()
        self.set("privacy.masks", "[[[0, 0], [0.6, 0], [0.6, 1], [0, 1]]]")
        self.assertIn("privacy mask", self.command("calibrate", subject="flat").text)
        self.set("source.light", "0")
        result = self.ok("calibrate", subject="dark")
        self.assertRegex(result["findings"][0], r"^black level: (64|63\.9)")
        # The mask would read as tens of counts. Noise alone may pass for a hundredth of one.
        self.assertRegex(result["findings"][2], r"^column offsets: (none above the noise|0\.0\d counts)")
        self.assertIn("privacy mask", result["warnings"][0])

    def test_refuses_bad_requests(self):
        self.start_camera()
        for details in {"subject": "../gain"}, {"temperature": "warm"}, {"temperature": 5}, {"corners": [1]}:
            self.assertEqual(self.command("calibrate", **details).status, 400, details)
        self.set("day_night.mode", "night")
        until(lambda: self.ok("status")["day_night"] == "night")
        self.assertIn("night mode", self.command("calibrate", subject="chart").text)
        self.assertIn("nothing to remove", self.command("revert", what="calibration").text)
        self.assertEqual(self.ask("report?subject=dark").status, 404)


@unittest.skipUnless(webdriver and shutil.which("chromedriver"), "needs python3-selenium and chromium-driver")
class CalibrationPage(Calibrating, InBrowser):
    def measure(self, subject, outcome=".verdict"):
        step = f"[data-step={subject}]"
        self.find(f"{step} .line button:enabled").click()
        self.find("#calibration fieldset:enabled")
        return self.find(f"{step} {outcome}").text

    def test_guides_through_dark_flat_and_chart(self):
        self.show(0)
        camera = self.start_camera()
        self.open_page()
        self.find("#calibration summary").click()
        self.find("[data-step=dark] .primary")
        self.assertIn("Brightest pixel", self.measure("dark"))
        self.find("[data-step=flat] .primary")

        self.show(700)
        camera = self.restart(camera)
        self.assertIn("cover the lens", self.measure("dark", ".error"))
        self.find("#kelvin").send_keys("4500")
        self.assertRegex(self.measure("flat"), r"percent: [23]\d\.\d before, 0\.\d after")
        self.assertRegex(self.ask(self.find("#profile").get_dom_attribute("href")).text,
                         r"(?s)black.*matrices.*shading.*kelvin: 4500")

        (self.folder / "cam.yaml").write_text(CAMERA)
        self.restart(camera)
        self.set("white_balance.gains", "2, 2")
        self.assertIn("Mean colour error", self.measure("chart"))
        until(lambda: self.find("[data-step=chart] img").get_property("naturalWidth") > 0)
        self.find("[data-step=chart] .warning button").click()
        until(lambda: self.ok("status")["values"]["white_balance.gains"]["value"] == "auto")

        self.find("#uncalibrate:enabled").click()
        self.browser.switch_to.alert.accept()
        until(lambda: not self.find("[data-step=chart] .tag").text)
        self.assertFalse(self.ok("profile")["calibrated"]["chart"])


if __name__ == "__main__":
    outcome = unittest.main(exit=False).result
    sys.exit(1 if not outcome.wasSuccessful() else 77 if outcome.skipped else 0)
