"""The loopback as PipeWire's programs get it, with the installed module options, udev rules and unit."""

import contextlib
import unittest

import lab


@lab.slow
class PipeWire(unittest.TestCase):
    def load(self, version):
        self.bars = lab.Bars()
        self.node = self.enterContext(lab.load_installed_loopback(version))

    def start_ispd(self):
        unit = lab.Unit("pipewire", self.bars.config(self.node))
        self.addCleanup(unit.control, "stop")
        unit.take_host_kernels()
        unit.control("start")
        return unit

    def start_pipewire_before_ispd(self):
        pipewire = self.enterContext(lab.PipeWire())
        lab.wait_until(lambda: pipewire.has_probed(self.node), "PipeWire to look at the node")
        self.assertNotIn(self.node, pipewire.cameras())
        return pipewire

    @contextlib.contextmanager
    def reader(self, pipewire, bars):
        camera = pipewire.wait_for_camera(self.node)
        self.assertEqual((camera["media.role"], camera["node.nick"]), ("Camera", "ispd camera"))
        # pipewiresrc pauses as it starts. If a frame came first, PipeWire then sets the format again, and
        # version 1.4 of the element fails on that.
        for _ in range(8):
            with lab.Reader(camera["node.name"], bars.frame_bytes, "pipewire") as reader:
                lab.wait_until(lambda reader=reader: len(reader.frames) > 1 or not reader.connected, "frames")
                if reader.connected:
                    yield reader
                    return
        self.fail("no reader got frames")

    def check_frames(self, reader, bars):
        for frame in bars.expected:
            reader.wait_for([frame])

    def check_started_before_ispd(self, version):
        self.load(version)
        pipewire = self.start_pipewire_before_ispd()
        unit = self.start_ispd()
        with self.reader(pipewire, self.bars) as reader:
            self.check_frames(reader, self.bars)
        # PipeWire does not keep the camera on.
        unit.wait_for("StatusText", "Idle")

    def test_started_before_ispd(self):
        self.check_started_before_ispd("0.13")

    def test_the_older_driver(self):
        self.check_started_before_ispd("0.12")

    def test_started_after_ispd(self):
        self.load("0.13")
        self.start_ispd()
        lab.wait_for_producer(self.node)
        with self.reader(self.enterContext(lab.PipeWire()), self.bars) as reader:
            self.check_frames(reader, self.bars)

    def test_a_reader_outlasts_a_restart_and_the_next_gets_the_new_format(self):
        self.load("0.13")
        as_nv12 = lab.Bars("NV12")
        pipewire = self.start_pipewire_before_ispd()
        unit = self.start_ispd()
        with self.reader(pipewire, self.bars) as reader:
            self.check_frames(reader, self.bars)
            first = pipewire.wait_for_camera(self.node)["object.serial"]
            unit.config.write_text("version: 1\n" + as_nv12.config(self.node))
            unit.control("restart")
            self.check_frames(reader, self.bars)

        lab.wait_until(lambda: pipewire.wait_for_camera(self.node)["object.serial"] != first, "a new camera")
        with self.reader(pipewire, as_nv12) as reader:
            self.check_frames(reader, as_nv12)
