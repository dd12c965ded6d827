"""The work that table.py measures, and the operations that its algorithms need.

An operation is one add, multiply, multiply-add, comparison or exponential. The counts are rounded, and
leave out loads, stores, conversions and whatever tiles compute twice at their edges.
"""

from dataclasses import dataclass

# For each pixel that the step works on.
MHC = 14
DEVELOP = 1 + MHC + 9 + 12 + 6  # Black and gains, MHC, matrix, tone, YUV.
DIRECTIONAL = 82
ROOTS = 12  # To square roots before the demosaic, and back after the denoisers.
DEFECTS = 30
LOCAL_TONE = 30
SHARPEN = 12
PYRAMID = 4
LUCAS_KANADE = 2 * 54 * 4 / 3  # Two steps on the level, and on all the coarser ones.
FLOW_FIELD = 35
SUPERRES_COLLECT = 130  # For each neighbour.
SUPERRES_MERGE = 60
SUPERRES_STEP = 16 + 24 + 72  # Blurs, residual and update, and variation over 5x5.
# For each sample, of which 4:2:0 has one and a half to a pixel.
THRESHOLD_TNR = 7
ADAPTIVE_TNR = 50


def nlm(search: int, channels: int = 1, even: bool = False) -> float:
    """Running sums make the patch's size free: 4 to weigh an offset, and 6 for each channel. With an even
    patch, four pixels share a weight and its sums."""
    return (1 + 4 * channels if even else 4 + 6 * channels) * (search * search - 1)


EVERY_CHAIN = DEFECTS + DEVELOP + ROOTS + 1.5 * ADAPTIVE_TNR + SHARPEN
DEFAULT_CHAIN = (EVERY_CHAIN - MHC + DIRECTIONAL + 2 * PYRAMID + LUCAS_KANADE / 16 + nlm(7)
                 + (nlm(5, even=True) + nlm(5, 2, even=True)) / 4 + LOCAL_TONE)
LOW_POWER_CHAIN = EVERY_CHAIN + nlm(5, even=True) + nlm(5, 2, even=True) / 4
SUPERRES = PYRAMID + 2 * LUCAS_KANADE + 4 * SUPERRES_COLLECT + 4 * (SUPERRES_MERGE + 10 * SUPERRES_STEP)


@dataclass(frozen=True)
class Row:
    key: str  # What the peers' programs call it.
    title: str
    options: str  # Of `ispd bench`, in the project's folder.
    operations: float  # For each pixel of the input.
    peer: str = ""


def nlm_row(patch: int, search: int) -> Row:
    return Row(f"nlm {patch} {search}", f"NLM, 1080p luma, patch {patch}, search {search}",
               f"--format GREY --stages nlm --set nlm.sigma=10 --set nlm.patch={patch} "
               f"--set nlm.search={search}", nlm(search), "OpenCV")


TNR = Row("tnr", "threshold TNR, 4K NV12",
          "--size 3840x2160 --format NV12 --stages tnr --set tnr.mode=threshold --set tnr.motion=none "
          "--set tnr.sigma=5", 1.5 * THRESHOLD_TNR, "a copy")
DEFAULT = Row("default", "default chain, 1080p RAW10 to NV12", "", DEFAULT_CHAIN)
SUPER_RESOLUTION = Row("superres", "super-resolution, 540p to 1080p, with motion",
                       "--size 960x540 --format NV12 --stages superres", SUPERRES, "OpenCV")
LOW_POWER = Row("low power", "low-power chain, 1080p",
                "-c config/low-power.yaml --size 1920x1080 --format SRGGB10P --out-format NV12",
                LOW_POWER_CHAIN)

ROWS = [
    Row("develop", "4K packed RAW10 to NV12: black, gains, MHC, matrix, tone",
        "--size 3840x2160 --stages black_level,white_balance,demosaic,color_matrix,tone "
        "--set white_balance.gains=2,1.6 --set tone.gain=2", DEVELOP, "NPP"),
    Row("demosaic", "MHC alone, 4K, 16-bit mosaic to 16-bit RGB",
        "--size 3840x2160 --format SRGGB16 --stages demosaic --out-format RGB48", MHC, "NPP"),
    TNR,
    nlm_row(3, 7),
    nlm_row(5, 11),
    nlm_row(7, 21),
    Row("flow", "dense flow, 1080p", "--flow", PYRAMID + LUCAS_KANADE + FLOW_FIELD, "OpenCV"),
    SUPER_RESOLUTION,
    DEFAULT,
    LOW_POWER,
]
