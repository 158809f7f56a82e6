import logging
import os
import uuid

import pytest

from tfcompat.io import gfile


@pytest.fixture(scope="session")
def s3():
    """A client of a mock S3 on loopback, which has the bucket "bucket" and which s3fs will use."""
    pytest.importorskip("s3fs")
    boto3, moto = pytest.importorskip("boto3"), pytest.importorskip("moto.server")
    import fsspec.config

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
            patch.delenv(name)
        patch.setenv("AWS_ACCESS_KEY_ID", "dummy")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
        patch.setenv("NO_PROXY", "127.0.0.1")
        server = moto.ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        server.start()
        endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
        patch.setenv("FSSPEC_S3_ENDPOINT_URL", endpoint)
        patch.setitem(fsspec.config.conf, "s3", {"endpoint_url": endpoint})
        client = boto3.client("s3", endpoint_url=endpoint)
        client.create_bucket(Bucket="bucket")
        yield client
        server.stop()


@pytest.fixture(params=["local", "ram", "memory", pytest.param("s3", marks=pytest.mark.slow)])
def root(request, tmp_path):
    """An empty folder on each file system, with a name that looks like a pattern."""
    if request.param == "s3":
        request.getfixturevalue("s3")
    base = {"local": tmp_path, "ram": "ram:/", "memory": "memory:/", "s3": "s3://bucket"}[
        request.param
    ]
    gfile.makedirs(path := f"{base}/{uuid.uuid4().hex}[1]")
    yield path
    gfile.rmtree(path)
    assert not gfile.exists(path)
