"""Small whole numbers, packed eight to a word, for a row of features. They work compiled or not."""

from bluffsim.sim.jit.compiler import shared


@shared
def eight(a: int, b: int, c: int, d: int, e: int, f: int, g: int, h: int) -> int:
    """Each is a flag, or a number from 0 to 127."""
    low = int(a) | int(b) << 8 | int(c) << 16 | int(d) << 24
    return low | int(e) << 32 | int(f) << 40 | int(g) << 48 | int(h) << 56


@shared
def one_of_eight(place: int) -> int:
    """A flag for each place from 0 to 7. Any other counts as the nearest of those."""
    return 1 << 8 * min(max(place, 0), 7)


@shared
def few(count: int) -> int:
    """Large when a count is small, where each one more matters most."""
    return 120 // (1 + max(count, 0))


@shared
def up_to(count: int, most: int) -> int:
    return min(max(count, 0), most)
