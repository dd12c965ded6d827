"""The V4L2 source's own set-up of a media graph, on the kernel's unchanged vimc, and `ispd devices`."""

import subprocess
import unittest

import lab
from lab.vimc import BARS, LEVEL, bar_middles, shows_bars

# vimc has a lens, and the guest would take minutes to compile the kernels that AF measures with.
NO_AF = ("--set", "focus.mode=manual")


class MediaGraph(unittest.TestCase):
    def setUp(self):
        self.enterContext(lab.load_module("vimc"))

    def assert_bars(self, source, raw_format, bars):
        lab.process(bytes(320 * 240 * (1 if raw_format.endswith("8") else 2)), "--format", raw_format,
                    "--size", "320x240", "--stages", "demosaic", "--out-format", "RGB24")
        with lab.Daemon(f"""
                source: {{type: v4l2, size: 320x240, {source}}}
                stages: [demosaic]
                sinks: [{{type: file, path: graph.rgb}}]""", "--frames", "2", *NO_AF) as daemon:
            self.assertEqual(daemon.wait(), 0, daemon.log)
        for frame in lab.split_frames((lab.WORK / "graph.rgb").read_bytes(), 2):
            self.assertEqual(len(frame), 3 * 320 * 240)
            for pixel, bar in zip(bar_middles(frame, 320, 3), bars):
                for seen, lit in zip(pixel, bar):
                    self.assertAlmostEqual(seen, lit * LEVEL, delta=2, msg=f"bar {bar} with {source}")

    def test_raw_frames_have_the_right_colours(self):
        # vimc starts at 640x480 RGB. Each sensor also has a fixed link to a debayer, whose pad must match.
        self.assert_bars("device: sensor b, format: SGRBG10", "SGRBG10", BARS)
        [node] = lab.video_nodes("Raw Capture 0")
        self.assert_bars(f"device: {node}, format: SRGGB8, hflip: true", "SRGGB8", BARS[::-1])

    def test_links_are_switched(self):
        self.assertIn('<- "Debayer A":1 [ENABLED]', lab.run("media-ctl", "-p"))
        config = lab.WORK / "links.yaml"
        config.write_text("version: 1\nsource: {type: v4l2, device: RGB/YUV Input, size: 320x240}\n"
                          "sinks: [{type: file, path: unused.y4m}]\n")
        lab.run("ispd", "check", config, "--format", "RGB24")
        # The kernel streams only if the formats agree all along the route, which here crosses the scaler.
        [node] = lab.video_nodes("RGB/YUV Capture")
        self.assertEqual(len(lab.read_with_v4l2_ctl(node, 1)[0]), 3 * 320 * 240)
        graph = lab.run("media-ctl", "-p")
        self.assertIn('<- "Debayer A":1 []', graph)
        self.assertIn('<- "RGB/YUV Input":0 [ENABLED]', graph)

    def test_the_printed_configuration_runs(self):
        [node] = self.enterContext(lab.load_loopback())
        printed = lab.run("ispd", "devices", "--print-config")
        self.assertIn("device: 'Sensor A'", printed)
        lab.process(bytes(640 * 480 * 2), "--format", "SBGGR10", "--size", "640x480", "--stages", "demosaic",
                    "--out-format", "YUYV")
        # The default chain is too slow under emulation.
        daemon = self.enterContext(
            lab.Daemon(printed.removeprefix("version: 1\n"), "--stages", "demosaic", *NO_AF))
        lab.wait_for_producer(node)
        reader = self.enterContext(lab.Reader(node, 640 * 480 * 2))

        def next_frames_show_bars():
            seen = len(reader.frames)
            lab.wait_until(lambda: len(reader.frames) > seen + 2, "frames")
            return shows_bars(reader.frames[-1], 640)

        lab.wait_until(next_frames_show_bars, "the bars")

        # Looking must not disturb the stream.
        listing = lab.run("ispd", "devices")
        for line in ("'Sensor A':0 [640x480 SBGGR10] -> 'Raw Capture 0':0", "Test Pattern = 0",
                     f"{node}: loopback0"):
            self.assertIn(line, listing)
        lab.run("ispd", "check", daemon.config, "--size", "320x240", "--set", "source.hflip=true")
        self.assertTrue(next_frames_show_bars(), daemon.log)

    def test_missing_permissions_name_the_group(self):
        listing = subprocess.run(["ispd", "devices"], user="nobody", group="nogroup", extra_groups=[],
                                 capture_output=True, text=True, check=True, timeout=60).stdout
        self.assertRegex(listing, r"/dev/video\d+: Permission denied; join the group 'video'")
