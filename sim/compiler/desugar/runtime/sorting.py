"""The stable sort that compiled code uses for `sorted`, `list.sort` and `Counter.most_common`."""

from typing import Any

from bluffsim.sim.compiler.desugar.runtime.overloads import polyfill

_SHORT = 16


@polyfill
def sort_by(items: list[Any], keys: list[Any], reverse: Any) -> None:
    """Sort `items` in place by `keys`, which may be reordered too, and raise if a key is NaN. numba's is unstable."""
    size, width = len(items), 1
    for key in keys:
        if key != key:
            raise ValueError
    if size <= _SHORT:  # insertion sort, which needs no more lists
        for start in range(1, size):
            item, key, position = items[start], keys[start], start
            while position > 0 and (keys[position - 1] < key if reverse else key < keys[position - 1]):
                items[position], keys[position] = items[position - 1], keys[position - 1]
                position -= 1
            items[position], keys[position] = item, key
        return
    order, merged = list(range(size)), list(range(size))
    while width < size:
        for start in range(0, size, 2 * width):
            left, middle, end = start, min(start + width, size), min(start + 2 * width, size)
            right = middle
            for position in range(start, end):
                from_right = left == middle
                if not from_right and right < end:
                    first, second = keys[order[left]], keys[order[right]]
                    from_right = first < second if reverse else second < first
                merged[position] = order[right if from_right else left]
                left, right = (left, right + 1) if from_right else (left + 1, right)
        order, merged, width = merged, order, 2 * width
    before = items.copy()
    for position in range(size):
        items[position] = before[order[position]]
