"""Kernel modules, each loaded for the length of a context."""

from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from .host import SHARE
from .system import run, wait_until

LOOPBACK_VERSIONS = ("0.12", "0.13")


def settle() -> None:
    """Waits until udev has probed the new nodes and closed them again."""
    run("udevadm", "settle")


def video_nodes(name: str) -> list[str]:
    """Returns the video nodes and sub-devices whose names hold `name`."""
    return sorted(f"/dev/{file.parent.name}" for file in Path("/sys/class/video4linux").glob("*/name")
                  if name in file.read_text())


@contextmanager
def load_module(name: str, *parameters: str) -> Iterator[None]:
    """Loads a module that `prepare` built, or one of the kernel's own."""
    built = SHARE / "guest/modules" / f"{name}.ko"
    if built.exists():
        name, needs = (run("modinfo", "-F", field, built).strip() for field in ("name", "depends"))
        if needs:
            run("modprobe", "-a", *needs.split(","))
        run("insmod", built, *parameters)
    else:
        run("modprobe", name, *parameters)
    settle()
    try:
        yield
    finally:
        settle()
        run("rmmod", name)


@contextmanager
def load_loopback(version: str = "0.13", count: int = 1, *parameters: str) -> Iterator[list[str]]:
    """Gives /dev/video20 and up, labelled loopback0 and up, with exclusive capabilities."""
    numbers = range(20, 20 + count)
    with load_module(f"v4l2loopback-{version}", "video_nr=" + ",".join(map(str, numbers)),
                     "card_label=" + ",".join(f"loopback{index}" for index in range(count)),
                     "exclusive_caps=" + ",".join("1" * count), *parameters):
        yield [f"/dev/video{number}" for number in numbers]


def wait_for_producer(node: str) -> None:
    """Waits until a loopback node can be read as a camera."""
    wait_until(lambda: "Video Capture" in run("v4l2-ctl", "-d", node, "--info"), f"a producer on {node}")


def suspend_and_resume() -> None:
    """Takes the kernel through every step of a suspend but the firmware's, and stays there for a while."""
    with load_module("keep_files"):
        # The clock that measures a suspend counts whole seconds.
        Path("/sys/module/suspend/parameters/pm_test_delay").write_text("3")
        Path("/sys/power/pm_test").write_text("core")
        Path("/sys/power/state").write_text("mem")
