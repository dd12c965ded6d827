"""A real `ispd run` with a fake camera and loopback, a pipe and a shared sink, and the means to watch it."""

import enum
import json
import mmap
import os
import socket
import struct
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

# Long enough to compile kernels on a busy machine.
PATIENCE = 120
MOST_READERS = 4
# As in clients/reader/protocol.h.
MOST_FRAMES_HELD = 6

CONFIGURATION = """version: 1
source: {{type: v4l2, device: {folder}/camera}}
stages: [black_level, demosaic, tone, {{type: tnr, mode: threshold, motion: none}}]
sinks:
  - {{type: loopback, device: {folder}/loopback, format: NV12}}
  - {{type: file, path: pipe, format: NV12}}
  - {{type: shared, name: main, socket: stream, max_readers: {readers}}}
"""


class Failure(Exception):
    pass


def expect(condition: object, complaint: str) -> None:
    if not condition:
        raise Failure(complaint)


class Switch(enum.IntEnum):
    """In the order of Switches in nodes.cpp."""
    UNPLUGGED = 0
    SILENT = 1
    CORRUPT = 2
    OTHER_SIZE = 3
    LOOPBACK_BROKEN = 4
    READERS = 5
    REFUSALS = 6
    LOOPBACK_FRAMES = 7


@dataclass
class Usage:
    memory_kb: int
    mappings: int
    descriptors: int
    threads: int
    files: int


class Client:
    def __init__(self, path: Path) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(str(path))
        self.input = self.socket.makefile("rb")

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.input.close()
        self.socket.close()

    def send(self, command: str, **arguments: object) -> None:
        self.socket.sendall(json.dumps({"command": command, **arguments}).encode() + b"\n")

    def ask(self, command: str, **arguments: object) -> Any:
        self.send(command, **arguments)
        reply = json.loads(self.input.readline())
        self.input.read(reply.get("bytes", 0))
        return reply


class Request(enum.IntEnum):
    """As RequestPacket::Type in clients/reader/protocol.h."""
    DESCRIBE = 1
    START = 2
    RELEASE = 3
    STOP = 4


class SharedReader:
    def __init__(self, path: Path) -> None:
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(str(path))

    def __enter__(self) -> "SharedReader":
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def send(self, request: Request, offset: int = 0) -> None:
        self.socket.send(struct.pack("IIQ", 1, request, offset))

    def start(self) -> bool:
        """Whether there was room for it."""
        self.send(Request.START)
        packet, descriptors, _, _ = socket.recv_fds(self.socket, 4096, 1)
        expect(packet, "the shared sink did not answer")
        for descriptor in descriptors:
            self.memory = mmap.mmap(descriptor, 0, prot=mmap.PROT_READ)
            os.close(descriptor)
        return bool(descriptors)

    def take(self) -> int:
        """Returns the offset of the next frame, which it then holds."""
        packet = self.socket.recv(4096)
        expect(packet, "the shared sink hung up")
        return int(struct.unpack_from("Q", packet)[0])

    def read(self, frames: int) -> None:
        for _ in range(frames):
            offset = self.take()
            # In limited range no luma is 0, as fresh memory is.
            expect(self.memory[offset], "a shared frame was never written")
            self.send(Request.RELEASE, offset)


class Rig:
    def __init__(self, build: Path, folder: Path) -> None:
        self.program = build / "ispd"
        self.folder = folder
        (folder / "tmp").mkdir()
        (folder / "run").mkdir(mode=0o700)
        (folder / "switches").write_bytes(bytes(4 * len(Switch)))
        with open(folder / "switches", "r+b") as file:
            self.switches = memoryview(mmap.mmap(file.fileno(), 0)).cast("i")
        self.switches[Switch.READERS] = 1
        self.configure()
        os.mkfifo(folder / "pipe")
        self.pipe_reader = subprocess.Popen(["cat", "pipe"], cwd=folder, stdout=subprocess.DEVNULL)
        environment = {"LD_PRELOAD": str(build / "tests/soak/libsoak_nodes.so"), "SOAK_FOLDER": str(folder),
                       "STATE_DIRECTORY": str(folder / "state"), "TMPDIR": str(folder / "tmp"),
                       "XDG_RUNTIME_DIR": str(folder / "run")}
        with open(folder / "log", "wb") as log:
            self.daemon = subprocess.Popen([self.program, "run", "-c", "cam.yaml", "--socket", "socket"],
                                           cwd=folder, env=os.environ | environment, stderr=log)

    def __enter__(self) -> "Rig":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.daemon, self.pipe_reader:
            process.kill()
            process.wait()

    def configure(self, more: str = "") -> None:
        text = CONFIGURATION.format(folder=self.folder, readers=MOST_READERS)
        (self.folder / "cam.yaml").write_text(text + more)

    def read_shared(self) -> SharedReader:
        return SharedReader(self.folder / "stream")

    def connect(self) -> Client:
        return Client(self.folder / "socket")

    def ask(self, command: str, **arguments: object) -> Any:
        with self.connect() as client:
            return client.ask(command, **arguments)

    def ctl(self, *words: str, status: int = 0) -> None:
        done = subprocess.run([self.program, "ctl", "--socket", "socket", *words], cwd=self.folder,
                              capture_output=True, text=True, timeout=PATIENCE, check=False)
        expect(done.returncode == status, f"ctl {' '.join(words)} gave {done.returncode}: {done.stderr}")

    def frames(self) -> int:
        return int(self.ask("status")["frames"])

    def log(self) -> list[str]:
        return (self.folder / "log").read_text().splitlines()

    def wait(self, what: str, condition: Callable[[], object]) -> None:
        limit = time.monotonic() + PATIENCE
        while not condition():
            expect(self.daemon.poll() is None, f"ispd ended with {self.daemon.returncode}")
            expect(time.monotonic() < limit, f"stalled while waiting for {what}")
            time.sleep(0.02)

    def wait_for_count(self, counter: Switch, more: int) -> None:
        goal = self.switches[counter] + more
        self.wait(counter.name, lambda: self.switches[counter] >= goal)

    def wait_for_state(self, state: str) -> None:
        self.wait(f"the state '{state}'", lambda: self.ask("status")["state"] == state)

    def wait_for_readers(self, more: int) -> None:
        """Until it has this many beside the pipe's, while that lasts."""
        goal = more + int(self.pipe_reader.poll() is None)
        self.wait(f"{goal} readers", lambda: self.ask("status")["readers"] == goal)

    def wait_for_flow(self) -> None:
        """Until frames get from the camera to the loopback."""
        goal = self.frames() + 20
        self.wait("frames", lambda: self.frames() >= goal)
        self.wait("the loopback", lambda: not self.ask("status")["sinks"][0]["problem"])
        self.wait_for_count(Switch.LOOPBACK_FRAMES, 5)

    def usage(self) -> Usage:
        process = Path("/proc") / str(self.daemon.pid)
        facts = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
        # Pages of files, such as the compiler's code, come and go as the kernel sees fit.
        memory = sum(int(facts[key].split()[0]) for key in ("RssAnon", "RssShmem", "VmSwap"))
        return Usage(memory_kb=memory, mappings=len((process / "maps").read_text().splitlines()),
                     descriptors=len(os.listdir(process / "fd")), threads=int(facts["Threads"]),
                     files=len(list(self.folder.rglob("*"))))
