"""The pattern of the kernel's vimc driver."""

# Bars at 75%: white, yellow, cyan, green, magenta, red, blue and black.
BARS = [(1, 1, 1), (1, 1, 0), (0, 1, 1), (0, 1, 0), (1, 0, 1), (1, 0, 0), (0, 0, 1), (0, 0, 0)]
LEVEL = 191


def bar_middles(frame: bytes, width: int, step: int) -> list[bytes]:
    """Returns the `step` bytes of a pixel in each bar, below the text that vimc draws."""
    starts = [step * (200 * width + (2 * bar + 1) * width // 16) for bar in range(len(BARS))]
    return [frame[start:start + step] for start in starts]


def shows_bars(yuyv: bytes, width: int) -> bool:
    luma = [16 + 219 * LEVEL / 255 * (0.299 * r + 0.587 * g + 0.114 * b) for r, g, b in BARS]
    return all(abs(pixel[0] - wanted) <= 2 for pixel, wanted in zip(bar_middles(yuyv, width, 2), luma))
