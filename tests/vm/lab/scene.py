"""The set-up that most tests start from: known frames, through vivid and a demosaic, to a loopback node."""

from .frames import bayer_frames, split_frames
from .host import WORK, process
from .vivid import Vivid


class Scene:
    """`raw` has distinct frames for vivid, and `expected` what `ispd process` makes of each.

    A `small` scene is cropped, which makes a frame much quicker to compute.
    """

    def __init__(self, count: int, out_format: str = "YUYV", small: bool = False) -> None:
        self._out_format = out_format
        crop = "{type: crop, size: 128x96}, " if small else ""
        self._stages = f"stages: [{crop}demosaic]\n"
        (WORK / "scene.yaml").write_text("version: 1\n" + self._stages)
        raw = bayer_frames(count)
        self.raw = split_frames(raw, count)
        self.expected = split_frames(process(raw, "-c", "scene.yaml", "--format", "SRGGB10",
                                             "--size", Vivid.SIZE, "--out-format", out_format), count)
        self.frame_bytes = len(self.expected[0])
        assert len(set(self.expected)) == count

    def config(self, node: str) -> str:
        return (f"source: {{type: v4l2, device: {Vivid.camera}, format: SRGGB10, size: {Vivid.SIZE}}}\n"
                f"{self._stages}"
                f"sinks: [{{type: loopback, device: {node}, format: {self._out_format}}}]\n")
