"""What the tests share. All of it runs inside the guest; see tests/vm/README.md."""

from .daemon import Daemon
from .drivers import (LOOPBACK_VERSIONS, load_loopback, load_module, suspend_and_resume, video_nodes,
                      wait_for_producer)
from .frames import Reader, bayer_frames, read_with_ffmpeg, read_with_v4l2_ctl, split_frames
from .host import WORK, Screen, process, process_for_each, screen_dump
from .scene import Scene
from .system import background, run, wait_until
from .vivid import Vivid

__all__ = [
    "Daemon", "LOOPBACK_VERSIONS", "Reader", "Scene", "Screen", "Vivid", "WORK", "background", "bayer_frames",
    "load_loopback", "load_module", "process", "process_for_each", "read_with_ffmpeg", "read_with_v4l2_ctl",
    "run", "screen_dump", "split_frames", "suspend_and_resume", "video_nodes", "wait_for_producer",
    "wait_until",
]
