"""Records the bytes that XLA itself stores for each layout. Needs JAX 0.7 or later.

python -m tfcompat_conformance.record_xla
"""

import ctypes
import itertools

import jax
from jax.experimental.layout import Format, Layout

from tfcompat_conformance.helpers import ELEMENTS, WIDTHS, describe, random_array
from tfcompat_conformance.recordings import save


def stored(array, minor_to_major):
    """Have XLA hold `array` in that layout on its CPU device, and read its memory."""
    resident = jax.device_put(array, jax.devices("cpu")[0])
    layout = Layout(major_to_minor=minor_to_major[::-1])
    placed = jax.device_put(resident, Format(layout, resident.sharding))
    placed.block_until_ready()
    return ctypes.string_at(placed.unsafe_buffer_pointer(), array.nbytes)


def cases():
    shapes = [(name, shape) for name in [*WIDTHS, "bool"] for shape in [(3, 2), (2, 3, 2)]]
    for name, shape in [*shapes, ("uint8", (2, 3, 4, 2))]:
        array = random_array(ELEMENTS[name], shape)
        for layout in itertools.permutations(range(len(shape))):
            yield {
                "dtype": name,
                "id": "".join(map(str, layout)),
                "layout": layout,
                **describe(array),
                "buffer": stored(array, layout).hex(),
            }


if __name__ == "__main__":
    jax.config.update("jax_enable_x64", True)
    save("xla_layouts", list(cases()))
