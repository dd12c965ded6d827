#!/usr/bin/env python3
"""Repeats the measurements of docs/performance.md, and prints them as Markdown."""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable, Optional

from rows import DEFAULT, ROWS, TNR, Row

PROJECT = Path(__file__).resolve().parent.parent
BACKENDS = {"cuda": "CUDA", "opencl": "OpenCL"}
SIZES = ["640x480", "1920x1080", "3840x2160", "8000x6000"]
Json = dict[str, Any]


class Failure(Exception):
    pass


def note(message: str) -> None:
    print(f"table: {message}", file=sys.stderr)


@dataclass
class Programs:
    folder: Path
    device: Optional[str]

    def run(self, name: str, *arguments: str) -> tuple[str, int]:
        """Returns the program's output, and the most bytes that it had resident."""
        if not (self.folder / name).is_file():
            raise Failure(f"{name} has not been built in {self.folder}")
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            process = subprocess.Popen([self.folder / name, *arguments], stdout=output, stderr=errors,
                                       cwd=PROJECT)
            _, process.returncode, usage = os.wait4(process.pid, 0)
            output.seek(0)
            errors.seek(0)
            if process.returncode != 0:
                raise Failure(f"{' '.join([name, *arguments])}: {errors.read().strip()}")
            return output.read(), 1024 * usage.ru_maxrss

    def bench(self, backend: str, options: str, frames: Optional[int] = None) -> Json:
        arguments = ["bench", "--json", "--quiet", "--backend", backend, *options.split()]
        arguments += ["--compute-device", self.device] if self.device else []
        arguments += ["--frames", str(frames)] if frames else []
        text, resident = self.run("ispd", *arguments)
        result: Json = json.loads(text)
        width, height = re.findall(r"\d+", result["input"])[:2]
        return {**result, "pixels": int(width) * int(height), "resident": resident}

    def compile(self, jobs: Iterable[tuple[str, str]]) -> None:
        """Fills the kernel cache on every core. A failure shows when its job is measured."""
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for backend, options in jobs:
                pool.submit(self.bench, backend, options, 1)

    def backends(self, wanted: Iterable[str]) -> list[str]:
        found = []
        for backend in wanted:
            try:
                self.bench(backend, "--format GREY --size 64x64 --stages tone", 1)
                found.append(backend)
            except Failure as failure:
                note(f"leaving out {BACKENDS[backend]}: {failure}")
        if not found:
            raise Failure("no back end runs")
        return found


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}" if value >= 0.1 else f"{value:.3f}"


def print_table(heads: list[str], rows: Iterable[list[str]]) -> None:
    print(f"| {' | '.join(heads)} |\n|{'---|' * len(heads)}")
    for cells in rows:
        print(f"| {' | '.join(cells)} |", flush=True)
    print()


def time_peers(programs: Programs) -> tuple[dict[str, float], list[str]]:
    times: dict[str, float] = {}
    versions = []
    for name in "npp_peers", "opencl_peers":
        try:
            result = json.loads(programs.run(name)[0])
            times.update(result["ms"])
            versions.append(result["about"])
        except Failure as failure:
            note(f"leaving out a peer: {failure}")
    return times, versions


def bytes_of(result: Json) -> float:
    return float(result["bytes_per_pixel"] * result["pixels"])


def row_cells(row: Row, results: list[Json], limits: Json, peer_ms: Optional[float]) -> list[str]:
    first = results[0]
    by_bytes = 1e3 * bytes_of(first) / limits["bytes_per_second"]
    by_operations = 1e3 * row.operations * first["pixels"] / limits["operations_per_second"]
    return [row.title, *(figure(result["device_ms"]) for result in results),
            figure(first["bytes_per_pixel"]), f"{figure(by_bytes)}, {figure(by_operations)}",
            f"{row.peer} {figure(peer_ms)}" if peer_ms else "",
            figure(peer_ms / first["device_ms"]) if peer_ms else "",
            f"`{row.options}`" if row.options else ""]


def device_section(programs: Programs, backends: list[str], frames: Optional[int]) -> None:
    programs.compile((backend, row.options) for backend in backends for row in ROWS)
    results = {}
    for row in ROWS:
        try:
            # A rate needs more frames than a median does.
            results[row] = [programs.bench(backend, row.options, None if row is DEFAULT else frames)
                            for backend in backends]
        except Failure as failure:
            # The rest of the section rests on these two. Another may just not fit the device.
            if row in (TNR, DEFAULT):
                raise
            note(f"leaving out a row: {failure}")
    device = results[TNR][0]["device"]
    limits = json.loads(programs.run("device_limits", backends[0], str(bytes_of(results[TNR][0])), device)[0])
    peers, versions = time_peers(programs)
    peers[TNR.key] = limits["copy_ms"]

    names = [BACKENDS[backend] for backend in backends]
    for name, result in zip(names, results[TNR]):
        print(f"- {name}: {result['device']}")
    print(f"- Measured limits: {limits['bytes_per_second'] / 1e12:.3g} TB/s, "
          f"{limits['operations_per_second'] / 1e12:.3g} TMAC/s")
    print(f"- Peers: {'; '.join(versions) or 'none'}\n")
    heads = ["work", *(f"{name} ms" for name in names), "bytes a pixel", "floor ms: bytes, operations",
             "peer ms", f"peer ÷ {names[0]}", "options of `ispd bench`"]
    print_table(heads, (row_cells(row, results[row], limits, peers.get(row.key)) for row in results))
    print_table(["default chain, 1080p", *names],
                [["device ms, well lit and still",
                  *(figure(result["still_device_ms"]) for result in results[DEFAULT])],
                 ["frames a second, host to host",
                  *(figure(result["fps"]) for result in results[DEFAULT])],
                 ["ms for one frame, host to host",
                  *(figure(result["latency_ms"]) for result in results[DEFAULT])]])


def scaling_section(programs: Programs, backend: str) -> None:
    # A compiler's memory must not count.
    programs.compile((backend, f"--size {size}") for size in SIZES)
    results = [programs.bench(backend, f"--size {size}") for size in SIZES]
    print(f"The default chain on {results[0]['device']}, through {BACKENDS[backend]}.\n")
    print_table(["size", "device ms", "ns a pixel", "device MB", "bytes held a pixel", "peak resident MB"],
                ([size, figure(result["device_ms"]), figure(1e6 * result["device_ms"] / result["pixels"]),
                  figure(result["device_bytes"] / 1e6), figure(result["device_bytes"] / result["pixels"]),
                  figure(result["resident"] / 1e6)] for size, result in zip(SIZES, results)))

    longest = max(100, round(1000 / results[0]["latency_ms"]))
    runs = {frames: programs.bench(backend, f"--size {SIZES[0]}", frames)
            for frames in (longest // 20, longest)}
    print_table([f"`--frames` at {SIZES[0]}", "device ms", "ms for one frame", "peak resident MB"],
                ([str(frames), figure(run["device_ms"]), figure(run["latency_ms"]),
                  figure(run["resident"] / 1e6)] for frames, run in runs.items()))


def cpu_section(programs: Programs) -> None:
    try:
        print(programs.run("cpu_peers")[0])
    except Failure as failure:
        note(f"leaving out the CPU: {failure}")


def main() -> None:
    sections = ["device", "scaling", "cpu"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=sections, help="one section; may be repeated")
    parser.add_argument("--build", type=Path, default=PROJECT / "build", help="the folder with the programs")
    parser.add_argument("--backend", action="append", choices=BACKENDS, help="not every one that runs")
    parser.add_argument("--compute-device", help="part of a name that `ispd devices` lists")
    parser.add_argument("--frames", type=int, help="frames for each median of the device section")
    options = parser.parse_args()
    sections = options.only or sections
    programs = Programs(options.build.resolve(), options.compute_device)

    backends = programs.backends(options.backend or BACKENDS)
    if "device" in sections:
        device_section(programs, backends, options.frames)
    if "scaling" in sections:
        scaling_section(programs, backends[0])
    if "cpu" in sections:
        cpu_section(programs)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"table: {failure}")
