"""The set-up that most tests start from: known frames, through vivid and a demosaic, to a loopback node."""

from .frames import bayer_frames, split_frames
from .host import process
from .vivid import Vivid


class Scene:
    """`raw` has distinct frames for vivid, and `expected` what `ispd process` makes of each."""

    def __init__(self, count: int, out_format: str = "YUYV") -> None:
        self._out_format = out_format
        raw = bayer_frames(count)
        self.raw = split_frames(raw, count)
        self.expected = split_frames(process(raw, "--format", "SRGGB10", "--size", Vivid.SIZE,
                                             "--stages", "demosaic", "--out-format", out_format), count)
        self.frame_bytes = len(self.expected[0])
        assert len(set(self.expected)) == count

    def config(self, node: str) -> str:
        return (f"source: {{type: v4l2, device: {Vivid.camera}, format: SRGGB10, size: {Vivid.SIZE}}}\n"
                "stages: [demosaic]\n"
                f"sinks: [{{type: loopback, device: {node}, format: {self._out_format}}}]\n")
