"""What a user's machine does to a running ispd. Each fault leaves things as it found them."""

import contextlib
import signal
import time
from typing import Callable

from rig import MOST_FRAMES_HELD, MOST_READERS, Request, Rig, Switch, expect

REPEATS = 10

# Each fault, with the most lines that it may add to the log, however often it repeats itself.
FAULTS: list[tuple[Callable[[Rig], None], int]] = []


def fault(lines: int) -> Callable[[Callable[[Rig], None]], None]:
    return lambda inject: FAULTS.append((inject, lines))


@fault(lines=0)
def live_changes(rig: Rig) -> None:
    with rig.connect() as client:
        for step in range(10 * REPEATS):
            expect(client.ask("set", values={"tone.saturation": step / 50})["ok"], "a change was refused")
            expect(not client.ask("set", values={f"tone.mistake{step}": 1})["ok"], "a mistake was accepted")
    rig.ctl("revert")


@fault(lines=0)
def rebuilding_changes(rig: Rig) -> None:
    for _ in range(REPEATS // 2):
        rig.ctl("set", "tnr.enabled=false")
        rig.ctl("set", "tnr.enabled=true")
    rig.ctl("revert")


# A reload is a request, and its line is the answer.
@fault(lines=2 * REPEATS)
def reloads(rig: Rig) -> None:
    def answers() -> int:
        return sum("reloaded" in line for line in rig.log())

    for step in range(REPEATS):
        broken = step % 2 == 0
        rig.configure("set: [}\n" if broken else f"set: {{tone.contrast: {1 + step / 100}}}\n")
        rig.ctl("reload", status=2 if broken else 0)
        goal = answers() + 1
        rig.daemon.send_signal(signal.SIGHUP)
        rig.wait("the answer to SIGHUP", lambda: answers() >= goal)


@fault(lines=0)
def saves(rig: Rig) -> None:
    for step in range(REPEATS):
        rig.ctl("set", f"tnr.gain={step / 20}")
        rig.ctl("save")
    rig.ctl("revert", "--last-save")
    rig.ctl("revert", "--all")


@fault(lines=0)
def captures(rig: Rig) -> None:
    rig.ctl("snapshot", "snapshot.png")
    rig.ctl("record", "clip.ispd", "--frames", "50")
    (rig.folder / "clip.ispd").unlink()
    rig.ctl("record", "/dev/full", status=1)
    rig.ctl("metrics")


@fault(lines=0)
def previews(rig: Rig) -> None:
    for _ in range(REPEATS // 2):
        with rig.connect() as client:
            client.ask("watch", views=["after", "raw"])
            for _ in range(REPEATS):
                rig.wait("a preview", lambda: client.ask("frame").get("bytes"))


@fault(lines=0)
def clients_that_hang_up(rig: Rig) -> None:
    for step in range(REPEATS):
        with rig.connect() as client:
            client.socket.sendall(b'{"command": "sta')
        with rig.connect() as client:
            client.send("set", values={"tone.saturation": step / 10})
        with rig.connect() as client:
            client.ask("watch", views=["raw"], queue=32)
            client.send("frame")
    rig.ctl("revert")


@fault(lines=0)
def clients_that_stall(rig: Rig) -> None:
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(rig.connect()) for _ in range(3)]
        clients[0].socket.sendall(b'{"command": "sta')
        clients[1].ask("watch", views=["raw"], queue=32)
        clients[1].socket.sendall(b'{"command": "frame"}\n' * 500)
        rig.wait_for_flow()
        # More than it takes.
        crowd = [stack.enter_context(rig.connect()) for _ in range(40)]
        expect(b"too many clients" in crowd[-1].input.readline(), "a crowd was let in")
        rig.wait_for_count(Switch.LOOPBACK_FRAMES, 100)
    rig.wait("room for a client", lambda: admits_clients(rig))


def admits_clients(rig: Rig) -> bool:
    with contextlib.suppress(ConnectionError):
        return bool(rig.ask("status")["ok"])
    return False


def replug(rig: Rig, other_size: int) -> None:
    rig.switches[Switch.UNPLUGGED] = 1
    rig.wait_for_state("waiting")
    rig.wait_for_count(Switch.REFUSALS, 1)
    rig.switches[Switch.OTHER_SIZE] = other_size
    rig.switches[Switch.UNPLUGGED] = 0
    rig.wait_for_flow()


# For each of two outages, how the stream broke, and why the camera does not open.
@fault(lines=4)
def an_unplugged_camera(rig: Rig) -> None:
    for other_size in 1, 0:
        replug(rig, other_size)


@fault(lines=1)
def a_silent_camera(rig: Rig) -> None:
    rig.switches[Switch.SILENT] = 1
    rig.wait("the silence to be noticed", lambda: "stopped sending" in rig.ask("status")["last_error"])
    rig.switches[Switch.SILENT] = 0


@fault(lines=0)
def corrupt_frames(rig: Rig) -> None:
    rig.switches[Switch.CORRUPT] = 1
    rig.wait_for_count(Switch.REFUSALS, 100 * REPEATS)
    rig.switches[Switch.CORRUPT] = 0


# Two causes, and perhaps the camera going off and on.
@fault(lines=4)
def a_broken_loopback(rig: Rig) -> None:
    rig.switches[Switch.LOOPBACK_BROKEN] = 1
    rig.wait_for_count(Switch.REFUSALS, 6)
    rig.switches[Switch.LOOPBACK_BROKEN] = 0


@fault(lines=0)
def a_stalled_pipe(rig: Rig) -> None:
    rig.pipe_reader.send_signal(signal.SIGSTOP)
    rig.wait_for_count(Switch.LOOPBACK_FRAMES, 500)
    rig.pipe_reader.send_signal(signal.SIGCONT)


@fault(lines=2)
def a_reader_that_leaves(rig: Rig) -> None:
    rig.switches[Switch.READERS] = 0
    rig.wait_for_readers(0)
    # The pipe's reader keeps the camera on, while it lasts.
    if rig.pipe_reader.poll() is not None:
        rig.wait_for_state("idle")
    rig.switches[Switch.READERS] = 1


@fault(lines=0)
def shared_readers_that_hang_up(rig: Rig) -> None:
    for _ in range(REPEATS):
        with rig.read_shared() as reader:
            reader.send(Request.DESCRIBE)
        with rig.read_shared() as reader:
            reader.send(Request.START)
        with rig.read_shared() as reader:
            reader.socket.send(b"nonsense")
            expect(not reader.socket.recv(1), "nonsense was answered")
        with rig.read_shared() as reader:
            expect(reader.start(), "a reader that had left kept its place")
            reader.take()
            reader.send(Request.STOP)
        rig.wait_for_readers(1)


@fault(lines=0)
def shared_readers_that_stall(rig: Rig) -> None:
    with contextlib.ExitStack() as stack:
        # These never say what they want, and are more than it keeps.
        for _ in range(8 * REPEATS):
            stack.enter_context(rig.read_shared())
            rig.wait_for_count(Switch.LOOPBACK_FRAMES, 1)
        steady, *stalled, surplus = (stack.enter_context(rig.read_shared()) for _ in range(MOST_READERS + 1))
        expect(all(reader.start() for reader in (steady, *stalled)), "a reader was refused")
        expect(not surplus.start(), "one reader too many was let in")
        held = [[reader.take() for _ in range(MOST_FRAMES_HELD)] for reader in stalled]
        steady.read(MOST_FRAMES_HELD)
        for _ in range(50 * REPEATS):
            offset = steady.take()
            expect(all(offset not in offsets for offsets in held), "a frame was overwritten while held")
            steady.send(Request.RELEASE, offset)
        stalled[0].send(Request.RELEASE, held[0][0])
        stalled[0].read(REPEATS)
    rig.wait_for_readers(1)


# For each of two outages, how the stream broke, and why the camera does not open.
@fault(lines=4)
def another_camera_under_a_shared_reader(rig: Rig) -> None:
    with rig.read_shared() as reader:
        expect(reader.start(), "a reader was refused")
        reader.read(REPEATS)
        for other_size in 1, 0:
            replug(rig, other_size)
            reader.read(10 * REPEATS)
    rig.wait_for_readers(1)


@fault(lines=0)
def a_frozen_process(rig: Rig) -> None:
    rig.daemon.send_signal(signal.SIGSTOP)
    time.sleep(0.3)
    rig.daemon.send_signal(signal.SIGCONT)
