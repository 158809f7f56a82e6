import pytest

import tfcompat as tf


@pytest.fixture(params=["c", "numpy"], autouse=True)
def backend(request):
    if any(info.name == request.param and info.problem for info in tf.backends.installed()):
        pytest.skip(f"the {request.param} backend is not available")
    with tf.backends.use(request.param):
        yield
