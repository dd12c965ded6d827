"""What the host does for the guest. The other end is in run.py."""

import json
import os
import tty
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

SHARE = Path(os.environ["LAB_SHARE"])
WORK = SHARE / "work"  # The working directory. The host sees it too, and it outlives the guest.


@cache
def _port() -> BinaryIO:
    port = open(os.open("/dev/ttyS2", os.O_RDWR | os.O_NOCTTY), "r+b", buffering=0)
    tty.setraw(port.fileno())
    return port


def _ask(request: dict[str, Any]) -> Any:
    _port().write(json.dumps(request).encode() + b"\n")
    reply = json.loads(_port().readline())
    if "error" in reply:
        raise AssertionError(f"the host failed at {request}: {reply['error']}")
    return reply["return"]


def process(frames: bytes, *options: object) -> bytes:
    """Returns what `ispd process` makes of headerless frames.

    It runs on the host and fills the guest's kernel cache, so a daemon with the same chain, formats and sizes
    then starts without compiling.
    """
    (WORK / "process.in").write_bytes(frames)
    _ask({"ispd": ["process", "process.in", "-o", "process.out", *map(str, options)]})
    return (WORK / "process.out").read_bytes()


def process_for_each(config: str, sinks: list[str]) -> list[bytes]:
    """Like process(), for a configuration with several sinks. Each is given by its format and size keys."""
    files = [f"{{type: file, name: out{index}, path: process.{index}, range: limited, {keys}}}"
             for index, keys in enumerate(sinks)]
    (WORK / "process.yaml").write_text(f"version: 1\n{config}\nsinks: [{', '.join(files)}]\n")
    _ask({"ispd": ["run", "-c", "process.yaml", "--frames", "1"]})
    return [(WORK / f"process.{index}").read_bytes() for index in range(len(sinks))]


@dataclass
class Screen:
    width: int
    height: int
    rgb: bytes

    def pixel(self, x: int, y: int) -> tuple[int, ...]:
        start = 3 * (y * self.width + x)
        return tuple(self.rgb[start:start + 3])


def screen_dump(name: str = "screen") -> Screen:
    """Returns what the bochs display shows, and leaves it in WORK as NAME.ppm."""
    path = WORK / f"{name}.ppm"
    _ask({"qemu": {"execute": "screendump", "arguments": {"filename": str(path), "device": "screen"}}})
    _, size, _, rgb = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return Screen(width, height, rgb)
