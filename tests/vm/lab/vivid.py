"""The kernel's vivid driver as a camera that shows frames of our choice."""

from contextlib import ExitStack
from pathlib import Path
from subprocess import DEVNULL

from .drivers import load_module, settle
from .system import background, run

DRIVER = Path("/sys/bus/platform/drivers/vivid")
FRAMES = Path("/run/vivid-frames")


class Vivid(ExitStack):
    """`camera` shows a test pattern until feed() is called."""

    WIDTH, HEIGHT = 640, 480
    SIZE = f"{WIDTH}x{HEIGHT}"
    camera = "/dev/video10"
    output = "/dev/video11"

    def __init__(self, multiplanar: bool = False) -> None:
        super().__init__()
        self._multiplanar = multiplanar
        self._feeder = ExitStack()
        self._layout = ""

    def __enter__(self) -> "Vivid":
        # One HDMI input and one HDMI output, with no scaler, are what the driver can loop.
        self.enter_context(load_module(
            "vivid", "node_types=0x101", f"multiplanar={1 + self._multiplanar}", "num_inputs=1",
            "input_types=3", "num_outputs=1", "output_types=1", "vid_cap_nr=10", "vid_out_nr=11",
            "ccs_cap_mode=0", "ccs_out_mode=0"))
        self.callback(self.stop_feeding)
        return self

    def feed(self, frames: bytes, fourcc: str = "RG10") -> None:
        """Shows unpadded frames of SIZE over and over, to whoever captures in the same format."""
        self.stop_feeding()
        layout = f"width={self.WIDTH},height={self.HEIGHT},pixelformat={fourcc},field=none"
        # Once set up, the camera may be in use.
        if layout != self._layout:
            run("v4l2-ctl", "-d", self.output, "--set-dv-bt-timings=index=0", f"--set-fmt-video-out={layout}")
            run("v4l2-ctl", "-d", self.camera, "--set-dv-bt-timings=index=0", f"--set-fmt-video={layout}",
                "--set-ctrl=loop_video=1,osd_text_mode=2")
            self._layout = layout
        FRAMES.write_bytes(frames)
        self._feeder.enter_context(background("v4l2-ctl", "-d", self.output, "--stream-out-mmap",
                                              f"--stream-from={FRAMES}", "--stream-loop", stderr=DEVNULL))

    def stop_feeding(self) -> None:
        """Do this before injecting a fault, or it may strike the feeder."""
        self._feeder.close()

    def set_control(self, name: str, value: int = 1) -> None:
        run("v4l2-ctl", "-d", self.camera, f"--set-ctrl={name}={value}")

    def unplug(self) -> None:
        self.stop_feeding()
        self._layout = ""
        (DRIVER / "unbind").write_text("vivid.0")

    def plug_in(self) -> None:
        """The camera comes back with its defaults, so feed() it again."""
        (DRIVER / "bind").write_text("vivid.0")
        settle()
