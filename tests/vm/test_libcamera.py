"""The libcamera source, on vimc."""

import signal
import subprocess
import unittest
from pathlib import Path

import lab
from lab.vimc import BARS, LEVEL, bar_middles, shows_bars

WIDTH, HEIGHT = 320, 240
DRIVER = Path("/sys/bus/platform/drivers/vimc")


def compile_kernels(raw_format, out_format):
    lab.process(bytes(WIDTH * HEIGHT * (1 if raw_format.endswith("8") else 2)), "--format", raw_format,
                "--size", f"{WIDTH}x{HEIGHT}", "--stages", "demosaic", "--out-format", out_format)


def sensor_streams():
    found = subprocess.run(["pgrep", "vimc-streamer"], stdout=subprocess.DEVNULL)
    return found.returncode == 0


def open_nodes(daemon):
    names = set()
    for descriptor in Path(f"/proc/{daemon.process.pid}/fd").iterdir():
        try:
            names.add(str(descriptor.readlink()))
        except FileNotFoundError:
            pass
    return {name for name in names if name.startswith(("/dev/video", "/dev/media", "/dev/v4l", "/dmabuf"))}


def check(source):
    config = lab.WORK / "libcamera.yaml"
    config.write_text(f"version: 1\nsource: {{type: libcamera, {source}}}\n"
                      "sinks: [{type: file, path: unused.y4m}]\n")
    return subprocess.run(["ispd", "check", config], capture_output=True, text=True, timeout=60)


class RawCamera(unittest.TestCase):
    def setUp(self):
        self.enterContext(lab.load_module("vimc-raw"))

    def assert_bars(self, source, bars, level):
        with lab.Daemon(f"""
                source: {{type: libcamera, {source}}}
                exposure: {{mode: manual}}
                stages: [demosaic]
                sinks: [{{type: file, path: bars.rgb}}]""", "--frames", "3") as daemon:
            self.assertEqual(daemon.wait(), 0, daemon.log)
        self.assertNotIn("libcamera:", daemon.log)
        for frame in lab.split_frames((lab.WORK / "bars.rgb").read_bytes(), 3):
            self.assertEqual(len(frame), 3 * WIDTH * HEIGHT)
            for pixel, bar in zip(bar_middles(frame, WIDTH, 3), bars):
                for seen, lit in zip(pixel, bar):
                    self.assertAlmostEqual(seen, lit * level, delta=2, msg=f"bar {bar} with {source}")

    def test_colours_flips_and_exposure(self):
        compile_kernels("SGRBG10", "RGB24")
        compile_kernels("SRGGB8", "RGB24")
        self.assert_bars("", BARS, LEVEL)
        # 10 ms at a gain of 1 gives the plain pattern.
        self.assert_bars("camera: sensor a, format: SRGGB8, hflip: true, fps: 10, exposure_ms: 2.5, gain: 3",
                         BARS[::-1], LEVEL * 3 / 4)
        # A frame is 240 lines and the blanking, at 0.1 ms each.
        [sensor] = lab.video_nodes("Sensor A")
        self.assertIn(": 760", lab.run("v4l2-ctl", "-d", sensor, "-C", "vertical_blanking"))

    def test_automatic_exposure_drives_the_sub_device(self):
        lab.process_for_each(f"source: {{type: simulated, format: SRGGB8, size: {WIDTH}x{HEIGHT}}}\n"
                             "stages: [demosaic]", ["format: RGB24"])
        [sensor] = lab.video_nodes("Sensor A")

        def whites(source):
            with lab.Daemon(f"""
                    source: {{type: {source}, format: SRGGB8, fps: 10}}
                    exposure: {{region: [0, 0.5, 1, 0.5]}}  # vimc's text is white at any exposure.
                    stages: [demosaic]
                    sinks: [{{type: file, path: auto.rgb}}]""", "--frames", "16") as daemon:
                self.assertEqual(daemon.wait(), 0, daemon.log)
            frames = lab.split_frames((lab.WORK / "auto.rgb").read_bytes(), 16)
            return [bar_middles(frame, WIDTH, 3)[0][0] for frame in frames]

        lab.run("v4l2-ctl", "-d", sensor, "-c", "exposure=2")
        rising = whites("v4l2, device: Sensor A")
        self.assertLess(rising[0], 8, rising)
        self.assertTrue(all(30 < white < 60 for white in rising[-4:]), rising)
        # The next start remembers, whatever the sensor was left at.
        lab.run("v4l2-ctl", "-d", sensor, "-c", "exposure=300")
        steady = whites("libcamera")
        self.assertTrue(all(abs(white - rising[-1]) <= 8 for white in steady), steady)

    def test_errors_say_what_there_is(self):
        result = check("format: SRGGB12")
        self.assertEqual(result.returncode, 2)
        self.assertIn("320x240 SGRBG10, 320x240 SRGGB8", result.stderr)
        self.assertRegex(check("camera: imx219").stderr, "no camera 'imx219'; it has Sensor A")

    def test_on_demand_and_recovery(self):
        compile_kernels("SGRBG10", "YUYV")
        [node] = self.enterContext(lab.load_loopback())
        daemon = self.enterContext(lab.Daemon(f"""
            source: {{type: libcamera}}
            exposure: {{mode: manual}}
            stages: [demosaic]
            sinks: [{{type: loopback, device: {node}, format: YUYV}}]"""))
        lab.wait_for_producer(node)

        def wait_for_bars(reader):
            start = len(reader.frames)
            lab.wait_until(lambda: any(shows_bars(yuyv, WIDTH) for yuyv in reader.frames[start:]), "the bars")

        with lab.Reader(node, 2 * WIDTH * HEIGHT) as reader:
            wait_for_bars(reader)
            self.assertTrue(sensor_streams())
            self.assertEqual(daemon.memory_paths(), ["mapped", "mapped"])

            # Starting libcamera in another process would reset the sensor's flips.
            [sensor] = lab.video_nodes("Sensor A")
            lab.run("v4l2-ctl", "-d", sensor, "-c", "vertical_flip=1")
            self.assertIn("is busy", check("").stderr)
            self.assertIn(": 1", lab.run("v4l2-ctl", "-d", sensor, "-C", "vertical_flip"))

            (DRIVER / "unbind").write_text("vimc.0")
            lab.wait_until(lambda: not shows_bars(reader.frames[-1], WIDTH), "the placeholder")
            (DRIVER / "bind").write_text("vimc.0")
            wait_for_bars(reader)

            # The sensor may be back, and udev have said so, before ispd sees that it was gone.
            for _ in range(3):
                daemon.process.send_signal(signal.SIGSTOP)
                try:
                    for action in "unbind", "bind":
                        (DRIVER / action).write_text("vimc.0")
                    lab.run("udevadm", "settle")
                finally:
                    daemon.process.send_signal(signal.SIGCONT)
                lab.wait_until(lambda: sensor_streams() or not daemon.running, "a new stream")
                self.assertTrue(daemon.running, daemon.log)
                wait_for_bars(reader)
            self.assertTrue(reader.connected)

        lab.wait_until(lambda: not sensor_streams() and open_nodes(daemon) == {node}, "the sensor's release")
        with lab.Reader(node, 2 * WIDTH * HEIGHT) as reader:
            wait_for_bars(reader)
        self.assertEqual(daemon.stop(), 0, daemon.log)
        self.assertIn("Sensor A was unplugged", daemon.log)
        # libcamera started at least five times, and greets and warns each time.
        relayed = [line for line in daemon.log.splitlines() if ".cpp:" in line]
        self.assertEqual(len(relayed), len(set(relayed)), daemon.log)
        self.assertTrue(all("libcamera: ERROR" in line for line in relayed), daemon.log)


class ProcessedCamera(unittest.TestCase):
    def test_rgb_in_place_of_raw_is_reported(self):
        self.enterContext(lab.load_module("vimc"))
        self.assertRegex(check("").stderr, "gives only (BGR|RGB)888 from 'Sensor B', and no raw stream")
