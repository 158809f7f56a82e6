import pytest
import tfcompat_numpy

try:
    from tfcompat_c._native import simd_levels
except ImportError:
    SIMD_LEVELS = ("portable",)
else:
    SIMD_LEVELS = simd_levels()


@pytest.fixture
def c():
    """The C backend, with its settings put back afterwards."""
    backend = pytest.importorskip("tfcompat_c", exc_type=ImportError)
    level = backend._native.get_simd()
    yield backend
    backend._native.set_simd(level)
    backend.tfcompat_set_threads(0)


@pytest.fixture(params=SIMD_LEVELS)
def simd(request, c):
    """The C backend at each of this CPU's SIMD levels in turn."""
    c._native.set_simd(request.param)
    return c


@pytest.fixture(params=["numpy", "c"])
def backend(request):
    return request.getfixturevalue("c") if request.param == "c" else tfcompat_numpy
