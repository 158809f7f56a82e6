"""Makes a model's directory appear whole or not at all."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from tfcompat import errors
from tfcompat._files import gfile, system
from tfcompat._models import mistakes

_STAGE = ".unfinished-export-"


def taken(directory: str) -> AssertionError:
    """TensorFlow's class for this error."""
    return AssertionError(
        f"Export directory {directory} already exists, and isn't empty. Choose another, or "
        "delete what it holds."
    )


def check_free(directory: str) -> None:
    if not directory:
        raise ValueError("The export directory's name is empty.")
    if not gfile.exists(directory):
        return
    if not gfile.isdir(directory) or any(
        not n.startswith(_STAGE) for n in gfile.listdir(directory)
    ):
        raise taken(directory)


def _move_into(stage: str, directory: str) -> None:
    """Move a model's parts, and last the file that makes them a model."""
    names = sorted(os.listdir(stage), key=lambda name: name.startswith("saved_model.pb"))
    if mistakes.model_file(directory) or set(names).intersection(os.listdir(directory)):
        raise taken(directory)
    try:
        for name in names:
            gfile.rename(os.path.join(stage, name), os.path.join(directory, name))
    except BaseException:
        if left := os.listdir(stage):  # Leave the directory fit for another try.
            for name in set(names).difference(left):
                gfile.rmtree(os.path.join(directory, name))
        raise


@contextlib.contextmanager
def staged(directory: str) -> Iterator[str]:
    """A folder to fill, saved_model.pb last. Its contents reach `directory` if the block ends well.

    An object store cannot rename, so there the folder is `directory` itself.
    """
    if system.is_url(directory):
        if mistakes.model_file(directory):
            raise taken(directory)
        gfile.makedirs(directory)
        before = gfile.listdir(directory)
        try:
            yield directory
        except BaseException:
            if not mistakes.model_file(directory):
                for name in set(gfile.listdir(directory)).difference(before):
                    gfile.rmtree(gfile.join(directory, name))
            raise
        return
    directory = os.path.realpath(directory)
    # One that exists may be a mount point or a working directory, which must not be replaced.
    existed = os.path.isdir(directory)
    home = directory if existed else os.path.dirname(directory)
    stage = os.path.join(home, _STAGE + os.urandom(8).hex())
    gfile.makedirs(stage)
    try:
        yield stage
        if existed:
            _move_into(stage, directory)
        else:
            try:
                gfile.rename(stage, directory, overwrite=True)  # It replaces only an empty one.
            except (errors.FailedPreconditionError, errors.AlreadyExistsError):
                raise taken(directory) from None
    finally:
        if os.path.exists(stage):
            gfile.rmtree(stage)
