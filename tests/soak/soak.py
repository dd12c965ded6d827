#!/usr/bin/env python3
"""Streams a million tiny frames through ispd, in rounds that each inject every fault in faults.py.

It fails if ispd stalls or ends, if its memory, descriptors, threads or files grow, or if its log grows with
the frames or with a fault that repeats itself. Build first: scripts/build soak_nodes -DISPD_TESTS=ON
"""

import argparse
import dataclasses
import sys
import tempfile
import time
from pathlib import Path

from faults import FAULTS
from rig import Failure, Rig, Usage, expect

# What the allocator's own ups and downs account for. Four bytes lost for each frame would be more.
LEEWAY = Usage(memory_kb=3000, mappings=40, descriptors=0, threads=0, files=0)
# Lines that come when they will, once for each run or outage.
UNTIMELY = "working again", "compiling kernels", "cannot keep up", "cannot announce"


def timely_lines(rig: Rig) -> list[str]:
    return [line for line in rig.log() if not any(words in line for words in UNTIMELY)]


def check_log(rig: Rig, before: int, allowed: int, cause: str) -> None:
    added = timely_lines(rig)[before:]
    expect(len(added) <= allowed, f"{cause} logged {len(added)} lines, where {allowed} would do")
    log = "\n".join(rig.log())
    recoveries, *others = (log.count(words) for words in UNTIMELY)
    expect(max(others) <= 1 and recoveries <= log.count("trying again"), "the log repeats itself")


def run_round(rig: Rig, goal: int) -> Usage:
    for inject, allowed in FAULTS:
        before = len(timely_lines(rig))
        inject(rig)
        rig.wait_for_flow()
        check_log(rig, before, allowed, inject.__name__)

    before = len(timely_lines(rig))
    with rig.read_shared() as reader:
        expect(reader.start(), "the shared sink refused its only reader")
        while rig.frames() < goal:
            reader.read(500)
    rig.wait_for_readers(1)
    samples = []
    for _ in range(5):
        time.sleep(0.2)
        samples.append(dataclasses.astuple(rig.usage()))
    check_log(rig, before, 0, "streaming")
    # A client's thread, or a build, may still be ending in some of them.
    return Usage(*(min(values) for values in zip(*samples)))


def check_flat(usages: list[Usage]) -> None:
    """The first half fills the caches and the allocator's pools, and the second must need no more."""
    half = len(usages) // 2
    for name, leeway in dataclasses.asdict(LEEWAY).items():
        values = [getattr(usage, name) for usage in usages]
        expect(values[-1] <= max(values[:half]) + leeway, f"{name} grew: {values}")


def soak(rig: Rig, frames: int, rounds: int) -> None:
    start = time.monotonic()
    rig.wait("the socket", (rig.folder / "socket").exists)
    rig.wait_for_flow()
    usages = []
    for number in range(1, rounds + 1):
        usages.append(run_round(rig, frames * number // rounds))
        seconds = time.monotonic() - start
        print(f"{seconds:4.0f} s {rig.frames():8} frames {len(rig.log()):4} lines {usages[-1]}", flush=True)
        # From here on, the camera is off whenever the loopback has no reader.
        if number == 1:
            rig.pipe_reader.terminate()
            rig.wait("the closed pipe to be noticed", lambda: any("has left" in line for line in rig.log()))
    check_flat(usages)

    rig.daemon.terminate()
    rig.wait("the stop", lambda: rig.daemon.poll() is not None)
    expect(rig.daemon.returncode == 0, f"the stop gave {rig.daemon.returncode}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--frames", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=10, choices=range(2, 1000), metavar="N")
    options = parser.parse_args()
    if not (options.build / "tests/soak/libsoak_nodes.so").exists():
        parser.error("first run: scripts/build soak_nodes -DISPD_TESTS=ON")
    with tempfile.TemporaryDirectory() as folder, Rig(options.build.resolve(), Path(folder)) as rig:
        try:
            soak(rig, options.frames, options.rounds)
        except (Failure, OSError) as failure:
            print(*rig.log()[-30:], f"FAILED: {failure}", sep="\n")
            return 1
    print("passed")
    return 0


if __name__ == "__main__":
    sys.exit(main())
