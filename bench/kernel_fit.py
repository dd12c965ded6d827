#!/usr/bin/env python3
"""Compiles every pass for integrated GPUs that need not be here, and prints what each one takes."""

import argparse
import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from rows import DEFAULT, LOW_POWER, SUPER_RESOLUTION

PROJECT = Path(__file__).resolve().parent.parent
CHAINS = {"default": DEFAULT.options, "default-yuyv": "--out-format YUYV", "low-power": LOW_POWER.options,
          "super-resolution": SUPER_RESOLUTION.options}
# Those in which no pass may spill, on Intel and AMD.
CHECKED_CHAINS = ("default", "default-yuyv", "low-power")
MOST_AMD_REGISTERS = 128
# As isp/compute/opencl builds them.
OPENCL_OPTIONS = "-cl-std=CL1.2 -cl-mad-enable -cl-denorms-are-zero -cl-no-signed-zeros -w"
SKIPPED = 77


class Failure(Exception):
    pass


@dataclass
class Usage:
    """Of one work-item, apart from the local memory, which is a work-group's. Sizes are in bytes."""
    registers: int
    simd: int
    spilled: int
    private: int
    local: int
    instructions: int


def run(*command: object, **variables: str) -> str:
    done = subprocess.run([str(word) for word in command], env={**os.environ, **variables}, cwd=PROJECT,
                          text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode != 0:
        raise Failure(f"{' '.join(map(str, command))}:\n{done.stdout}")
    return done.stdout


def number(pattern: str, text: str) -> int:
    """A figure that the compiler always gives."""
    found = re.search(pattern, text)
    if not found:
        raise Failure(f"the compiler's report has no '{pattern}'")
    return int(found[1])


def total(pattern: str, text: str) -> int:
    """One that it leaves out when it is 0."""
    return sum(map(int, re.findall(pattern, text)))


def for_intel(source: Path, device: str, folder: Path) -> Usage:
    run("ocloc", "compile", "-file", source, "-device", device, "--format", "zebin", "-out_dir", folder,
        "-options", OPENCL_OPTIONS, IGC_ShaderDumpEnable="1", IGC_DumpToCustomDir=str(folder))
    kernel = source.stem
    info = b"".join(path.read_bytes() for path in folder.glob("*.bin")).decode(errors="ignore")
    # Newer compilers add an empty kernel of their own.
    info = re.split(f"- name: +{kernel}\n", info, maxsplit=1)[-1]
    simd = number(r"simd_size: +(\d+)", info)
    # After a spill the compiler tries again, and the last attempt counts.
    paths = sorted(folder.glob(f"*simd{simd}*.asm"), key=lambda path: path.stat().st_mtime_ns)
    listing = [text for text in map(Path.read_text, paths) if f"//.kernel {kernel}\n" in text][-1]
    code = "\n".join(line.split("//")[0] for line in listing.splitlines())
    # A register holds eight floats.
    registers = len(set(re.findall(r"\br(\d+)", code))) * 8 // simd
    return Usage(registers, simd, total(r"//\.spill size (\d+)", listing) // simd,
                 total(r"//\.private memory size (\d+)", listing) // simd, total(r"slm_size: +(\d+)", info),
                 number(r"//\.instCount (\d+)", listing))


def amd_libraries() -> list[Path]:
    return list(Path("/usr/lib").glob("*/amdgcn/bitcode"))


def for_amd(source: Path, device: str, folder: Path) -> Usage:
    libraries = amd_libraries()[0]
    listing = run("clang-15", "-x", "cl", "-target", "amdgcn-amd-amdhsa", f"-mcpu={device}", "-O3",
                  *OPENCL_OPTIONS.split(), f"--rocm-device-lib-path={libraries}", "-S", source, "-o", "-")
    spilled = 4 * number(r"vgpr_spill_count: (\d+)", listing)
    return Usage(number(r"; NumVgprs: (\d+)", listing), number(r"wavefront_size: (\d+)", listing), spilled,
                 max(number(r"; ScratchSize: (\d+)", listing) - spilled, 0),
                 number(r"; LDSByteSize: (\d+)", listing), len(re.findall(r"^\t[a-z]+_", listing, re.M)))


def for_nvidia(source: Path, device: str, folder: Path) -> Usage:
    report = run("nvcc", "-x", "cu", "-cubin", f"-arch={device}", "--use_fast_math", "-w", "-Xptxas=-v",
                 source, "-o", folder / "kernel.cubin")
    sections = run("readelf", "--wide", "--sections", folder / "kernel.cubin")
    code_bytes = int(re.findall(r" \.text\.\w+ +PROGBITS +\w+ \w+ (\w+)", sections)[0], 16)
    spilled = number(r"(\d+) bytes spill stores", report)
    return Usage(number(r"Used (\d+) registers", report), 32, spilled,
                 max(number(r"(\d+) bytes stack frame", report) - spilled, 0),
                 total(r"(\d+) bytes smem", report), code_bytes // 16)


@dataclass(frozen=True)
class Target:
    title: str
    family: str
    device: str
    compiler: str
    build: Callable[[Path, str, Path], Usage]

    def installed(self) -> bool:
        return bool(shutil.which(self.compiler) and (self.family != "amd" or amd_libraries()))

    def faults(self, usage: Usage) -> list[str]:
        found = {"spills": usage.spilled > 0, "keeps an array in private memory": usage.private > 0,
                 "takes too many registers": self.family == "amd" and usage.registers > MOST_AMD_REGISTERS}
        return [fault for fault, holds in found.items() if holds and self.family != "nvidia"]


TARGETS = {"gen9": Target("Intel Gen9", "intel", "skl", "ocloc", for_intel),
           "xe": Target("Intel Xe", "intel", "tgllp", "ocloc", for_intel),
           "gfx90c": Target("AMD gfx90c", "amd", "gfx90c", "clang-15", for_amd),
           "gfx1035": Target("AMD gfx1035", "amd", "gfx1035", "clang-15", for_amd),
           "orin": Target("Jetson Orin", "nvidia", "sm_87", "nvcc", for_nvidia)}


@functools.cache
def usage_of(target: Target, kernel: str, source: str) -> Usage:
    """The chains have most of their passes in common."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, f"{kernel}.cl")
        path.write_text(source)
        return target.build(path, target.device, path.parent)


def report(target: Target, chain: str, folder: Path, only: str) -> list[str]:
    """Prints a table of the chain's passes in `folder`, and returns their faults."""
    passes = {(folder / entry["file"]).read_text(): entry
              for entry in json.loads((folder / "passes.json").read_text())
              if entry["family"] == target.family and only in entry["kernel"]}

    print(f"{target.title}, {chain} chain\n\n| pass | kernel | launch | registers | SIMD | spilled | private "
          f"| local | instructions a pixel |\n|{'---|' * 9}")
    faults = []
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        usages = pool.map(lambda source: usage_of(target, passes[source]["kernel"], source), passes)
        for entry, usage in zip(passes.values(), usages):
            print(f"| {entry['name']} | {entry['kernel']} | {entry['launch']} | {usage.registers} "
                  f"| {usage.simd} | {usage.spilled} | {usage.private} | {usage.local} "
                  f"| {usage.instructions / entry['pixels_in_job']:.0f} |", flush=True)
            faults += [f"{target.title}, {chain}: {entry['file']} {fault}" for fault in target.faults(usage)]
    print()
    return faults if chain in CHECKED_CHAINS else []


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=PROJECT / "build", help="the folder with ispd")
    parser.add_argument("--target", action="append", choices=TARGETS, help="not all; may be repeated")
    parser.add_argument("--chain", action="append", choices=CHAINS, help="not all; may be repeated")
    parser.add_argument("--kernel", default="", help="only kernels with this in their name")
    options = parser.parse_args()
    targets = [TARGETS[name] for name in options.target or TARGETS]
    missing = [target for target in targets if not target.installed()]

    faults = []
    for chain in options.chain or CHAINS:
        with tempfile.TemporaryDirectory() as folder:
            run(options.build.resolve() / "ispd", "bench", "--write-kernels", folder,
                *CHAINS[chain].split())
            for target in targets:
                faults += [] if target in missing else report(target, chain, Path(folder), options.kernel)
    for target in missing:
        print(f"SKIPPED: {target.title}, since {target.compiler} or its libraries are not installed")
    for fault in faults:
        print(f"FAILED: {fault}")
    return 1 if faults else SKIPPED if missing else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Failure as failure:
        sys.exit(f"kernel_fit: {failure}")
