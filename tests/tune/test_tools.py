"""Uses the tools on the preview with a mouse, a finger and keys, behind every kind of change of geometry."""

import json
import shutil
import subprocess
import sys
import unittest

from test_tune import CONFIG, ISPD, InBrowser, until

try:
    import cv2
    import numpy as np
    from selenium import webdriver
    from selenium.webdriver.common.actions.action_builder import ActionBuilder
    from selenium.webdriver.common.actions.pointer_input import PointerInput
except ImportError:
    webdriver = None

LENS = "{image_size: [400, 225], K: [230, 0, 200, 0, 230, 112, 0, 0, 1], D: [-0.3, 0.1, 0, 0, 0]}"
MOVED = CONFIG.replace("{type: tone}", """{type: tone}, {type: crop, size: 320x200, x: 60, y: 10},
  {type: dewarp, calibration: lens.yaml, roll: 4}, {type: flip}, {type: rotate}""")


@unittest.skipUnless(webdriver and shutil.which("chromedriver"), "needs Selenium, OpenCV and chromium-driver")
class Tools(InBrowser):
    def begin(self, config):
        (self.folder / "lens.yaml").write_text(LENS)
        (self.folder / "cam.yaml").write_text(config)
        self.start_camera()
        self.open_page()
        self.downloads = self.folder / "downloads"
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior",
                                     {"behavior": "allow", "downloadPath": str(self.downloads)})
        self.find("#curtain:empty")

    def value(self, key):
        sections = json.loads(self.command("describe").text)["sections"]
        values = {f"{part['name']}.{param['name']}": param["value"]
                  for part in sections for param in part["params"]}
        return json.loads(values[key].replace("auto", "null"))

    def changed(self, key, action):
        before = self.value(key)
        action()
        until(lambda: self.value(key) != before, seconds=30)
        return self.value(key)

    def take(self, tool):
        self.find(f"#toolbox [value={tool}]:not([hidden])").click()
        self.find("#surface:not([hidden])")

    def stroke(self, *places, kind="mouse"):
        """Presses at the first place and lets go at the last. They are shares of the preview."""
        box = self.find("#preview").rect
        actions = ActionBuilder(self.browser, mouse=PointerInput(kind, kind), duration=20)
        for index, (x, y) in enumerate(places):
            actions.pointer_action.move_to_location(round(box["x"] + x * box["width"]),
                                                    round(box["y"] + y * box["height"]))
            if index == 0:
                actions.pointer_action.pointer_down()
        actions.pointer_action.pointer_up()
        actions.perform()

    def type(self, *keys):
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()

    def downloaded(self, button, pattern):
        self.find(button).click()
        path = until(lambda: [path for path in self.downloads.glob(pattern) if path.stat().st_size])[0]
        return path.rename(self.folder / path.name)

    def snapshot(self):
        return cv2.imread(str(self.downloaded("#snapshot", "snapshot-*.jpg")))

    def assert_hides(self, corners):
        """The snapshot is black inside the polygon, and not outside it, give or take a few pixels."""
        picture = self.snapshot()
        self.assertEqual(picture.shape, (320, 200, 3))
        drawn = cv2.fillPoly(np.zeros((320, 200), np.uint8), [np.int32(np.array(corners) * [200, 320])], 1)
        black = picture.max(axis=2) < 16
        self.assertTrue(black[cv2.erode(drawn, np.ones((7, 7))) == 1].all())
        around = cv2.dilate(drawn, np.ones((21, 21))) - cv2.dilate(drawn, np.ones((13, 13)))
        self.assertLess(black[around == 1].mean(), 0.03)

    def test_masks_and_regions_land_where_they_are_drawn(self):
        self.begin(MOVED)
        keys = webdriver.Keys
        self.take("masks")
        self.changed("privacy.masks", lambda: self.stroke((0.15, 0.15), (0.85, 0.5)))
        self.assert_hides([(0.15, 0.15), (0.85, 0.15), (0.85, 0.5), (0.15, 0.5)])
        # A corner with a finger, and a new one out of the middle of an edge.
        self.changed("privacy.masks", lambda: self.stroke((0.15, 0.5), (0.3, 0.8), kind="touch"))
        self.changed("privacy.masks", lambda: self.stroke((0.5, 0.15), (0.5, 0.25)))
        self.changed("privacy.masks", lambda: self.type(keys.DOWN * 10))
        until(lambda: self.find("#changes").text.endswith("unsaved"))
        self.assert_hides([(0.15, 0.15), (0.5, 0.35), (0.85, 0.15), (0.85, 0.5), (0.3, 0.8)])

        self.browser.refresh()
        self.take("masks")
        self.find("[aria-label='Mask 1']").send_keys(keys.ENTER)
        self.assertEqual(len(self.browser.find_elements("css selector", "#handles .corner")), 5)
        self.assertEqual(self.changed("privacy.masks", lambda: self.type(keys.DELETE)), [])
        triangle = [(0.2, 0.6), (0.8, 0.7), (0.4, 0.9)]
        for corner in triangle:
            self.stroke(corner, kind="touch")
        self.changed("privacy.masks", lambda: self.stroke(triangle[0], kind="touch"))
        self.assert_hides(triangle)
        self.assertEqual(self.changed("privacy.masks", self.find("[value='Delete mask']").click), [])

        # A mask on the region's own rectangle shows where that lies: about the middle of the stroke.
        self.take("metering")
        x, y, width, height = self.changed("exposure.region", lambda: self.stroke((0.6, 0.2), (0.8, 0.35)))
        box = [[x, y], [x + width, y], [x + width, y + height], [x, y + height]]
        self.assertEqual(self.command("set", values={"privacy.masks": [box]}).status, 200)
        black = np.uint8(self.snapshot().max(axis=2) < 16)
        self.assertTrue(black[72:104, 128:152].all())
        self.assertLess(black[40:140, 100:180].sum(), 1.6 * 40 * 48)
        self.assertIsNone(self.changed("exposure.region", self.find("#actions [value=Auto]").click))

        # The raw view, at four times its size, shows about 200 of the sensor's 400 columns.
        self.find("#views [value=raw]").click()
        self.find("#zooms [value='4']").click()
        until(lambda: 200 < self.find("#preview").get_property("width") < 250)
        share = self.find("#preview").get_property("width") / 400
        x, _, width, _ = self.changed("exposure.region", lambda: self.stroke((0.25, 0.2), (0.5, 0.6)))
        np.testing.assert_allclose([x, width], [0.5 - share / 4, share / 4], atol=0.005)
        moved = self.changed("exposure.region", lambda: self.type(keys.RIGHT))
        self.assertAlmostEqual(moved[0], x + share / 100, delta=0.0002)

    def colour(self, place):
        return np.array(self.browser.execute_script("""
            const canvas = document.getElementById("preview");
            const [x, y] = [arguments[0] * canvas.width, arguments[1] * canvas.height];
            return [...canvas.getContext("2d").getImageData(x - 2, y - 2, 4, 4).data];""", *place)
                        ).reshape(16, 4).mean(axis=0)[:3]

    def test_a_grey_a_comparison_and_an_export(self):
        config = CONFIG.replace("fps: 10", "fps: 10, focus_motor: true")
        self.begin(config + "set: {white_balance.gains: [3, 1]}\n")
        grey, orange = (232 / 400, 166 / 225), (186 / 400, 135 / 225)
        self.assertGreater(np.ptp(self.colour(grey)), 40)
        self.take("grey")
        self.changed("white_balance.gains", lambda: self.stroke(grey))
        until(lambda: np.ptp(self.colour(grey)) < 8, seconds=30)

        self.take("focus")
        region = self.changed("focus.region", lambda: self.stroke((0.1, 0.1), (0.4, 0.6), kind="touch"))
        np.testing.assert_allclose(region, [0.1, 0.1, 0.3, 0.5], atol=0.005)
        self.assertRegex(self.find("#facts").text, r"Mode\s+day\s+AF\s+\w+ [\d.]+")
        self.take("masks")
        self.changed("privacy.masks", lambda: self.stroke((0.8, 0.1), (0.9, 0.3)))
        self.assertIn("privacy mask", self.command("grey", place=[0.85, 0.2]).text)

        self.find("#save:enabled").click()
        self.find("#save:disabled")
        self.command("set", values={"tone.saturation": "0"})
        self.find("#views [value=saved]").click()
        until(lambda: self.find("#hint").text == "Changed: tone.saturation.")
        until(lambda: np.ptp(self.colour(orange)) > 60 and np.ptp(self.colour((0.65, 0.6))) < 6)
        self.assertEqual(self.find("[data-key='tone.saturation'] .was").text, "Saved: 1")
        self.assertLess(np.ptp(self.snapshot().astype(int), axis=2).max(), 6)
        self.find("#save:enabled").click()
        until(lambda: np.ptp(self.colour(orange)) < 6)

        self.command("set", values={"exposure.compensation": "-0.5", "day_night.day_above_lux": "20",
                                    "day_night.night.tone.contrast": "1.2"})
        self.find("#export").click()
        self.find("#exporting[open]")
        self.assertEqual(self.downloaded("#download", "*.yaml").read_text().splitlines()[2:],
                         ["set:", "  exposure.compensation: -0.5", "  day_night.day_above_lux: 20",
                          '  day_night.night.tone.contrast: "1.2"', "  tone.saturation: 0"])
        for box in self.browser.find_elements("css selector", "#choices input:not(:checked)"):
            box.click()
        self.assert_loads(self.downloaded("#download", "*.yaml"))

        self.command("set", values={"day_night.mode": "night"})
        until(lambda: json.loads(self.command("status").text)["day_night"] == "night")
        self.assertIn("by day", self.command("grey", place=grey).text)

        # On a small phone, upright and on its side, no button is pushed out of its place.
        self.find("#close").click()
        for width, height in (320, 568), (667, 375):
            self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
                "width": width, "height": height, "deviceScaleFactor": 1, "mobile": True})
            for part in map(self.find, ("html", "header", "footer", "#tools", "#toolrow")):
                self.assertEqual(part.get_property("scrollWidth"), part.get_property("clientWidth"))

    def assert_loads(self, drop_in):
        """Another camera, with no saved tuning, gets every value from the file."""
        def tuned():
            values = json.loads(self.command("status").text)["values"]
            return {key: entry["value"] for key, entry in values.items()}

        before = tuned()
        (self.folder / "cam.d").mkdir()
        drop_in.rename(self.folder / "cam.d" / drop_in.name)
        self.command("revert", what="all")
        self.assertNotEqual(tuned(), before)
        subprocess.run([ISPD, "ctl", "--socket", self.socket, "reload"], check=True)
        self.assertEqual(tuned(), before)


if __name__ == "__main__":
    outcome = unittest.main(exit=False).result
    sys.exit(1 if not outcome.wasSuccessful() else 77 if outcome.skipped else 0)
