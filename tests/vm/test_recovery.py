"""After each fault the same process delivers frames again, to a reader that never reconnects."""

import unittest

import lab


class Recovery(unittest.TestCase):
    def setUp(self):
        self.scene = lab.Scene(2, small=True)
        self.shown = 0
        self.vivid = self.enterContext(lab.Vivid())

    def start(self, loopback):
        [node] = self.enterContext(lab.load_loopback(loopback))
        self.daemon = self.enterContext(lab.Daemon(self.scene.config(node)))
        lab.wait_for_producer(node)
        self.reader = self.enterContext(lab.Reader(node, self.scene.frame_bytes))

    def feed_other_frame(self):
        """The daemon repeats its last frame in a pause, so only a new one shows that the camera works."""
        self.shown = 1 - self.shown
        self.vivid.feed(self.scene.raw[self.shown])

    def assert_delivers(self):
        self.reader.wait_for([self.scene.expected[self.shown]])
        self.assertTrue(self.daemon.running)

    def assert_recovers(self):
        self.feed_other_frame()
        self.assert_delivers()

    def assert_placeholders_arrive(self):
        def are_placeholders(frames):
            # Only they have no colour.
            return len(frames) == 3 and all(set(frame[1::2]) == {128} for frame in frames)

        start = len(self.reader.frames)
        lab.wait_until(lambda: are_placeholders(self.reader.frames[start:][-3:]), "placeholders")

    def plug_in(self):
        # Otherwise the daemon may take the camera before it has our frames' size.
        with self.daemon.paused():
            self.vivid.plug_in()
            self.feed_other_frame()

    def test_injected_faults(self):
        self.feed_other_frame()
        self.start("0.13")
        self.assert_delivers()

        self.vivid.stop_feeding()
        self.vivid.set_control("inject_v4l2_buf_flag_error")
        self.assert_recovers()
        self.vivid.set_control("percentage_of_dropped_buffers", 50)
        self.assert_recovers()
        self.assertNotIn("trying again", self.daemon.log, "lost frames are no reason to restart the stream")

        self.vivid.set_control("percentage_of_dropped_buffers", 100)
        self.daemon.wait_for("stopped sending frames")
        self.vivid.set_control("percentage_of_dropped_buffers", 0)
        self.assert_recovers()

        # Two of the faults strike only when a stream starts, which the fatal error brings about.
        for controls, message in [
            (["inject_fatal_streaming_error"], "Input/output error"),
            (["inject_vidioc_qbuf_error"], "queue a buffer"),
            (["inject_vidioc_reqbufs_error", "inject_fatal_streaming_error"], "allocate buffers"),
            (["inject_vidioc_streamon_error", "inject_fatal_streaming_error"], "start the stream"),
            (["disconnect"], "the camera is gone"),
        ]:
            with self.subTest(controls[0]):
                self.vivid.stop_feeding()
                for control in controls:
                    self.vivid.set_control(control)
                self.daemon.wait_for(message)
                self.assert_recovers()

    def test_late_camera_replug_and_suspend(self):
        self.vivid.unplug()
        self.start("0.12")
        self.daemon.wait_for(self.vivid.camera)
        self.assert_placeholders_arrive()
        self.assertEqual(self.daemon.log.count("trying again"), 1, self.daemon.log)
        self.plug_in()
        self.assert_delivers()

        self.vivid.unplug()
        self.daemon.wait_for("the camera is gone")
        self.assert_placeholders_arrive()
        self.plug_in()
        self.assert_delivers()

        lab.suspend_and_resume()
        self.daemon.wait_for("has resumed")
        self.assert_recovers()
        self.assertEqual(self.daemon.stop(), 0)
