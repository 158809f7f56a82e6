"""Makes a model's directory appear whole or not at all."""

from __future__ import annotations

import contextlib
import os
import shutil
import sys
from collections.abc import Iterator

from tfcompat import errors
from tfcompat._files import gfile, system
from tfcompat._models import assets, constants, mistakes

_STAGE = ".unfinished-export-"
_PARTS = (
    *constants.SAVED_MODEL_FILENAMES,
    "fingerprint.pb",
    "keras_metadata.pb",
    constants.VARIABLES_DIRECTORY,
    constants.ASSETS_DIRECTORY,
)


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


def _exchange(first: str, second: str) -> bool:
    """Swap two local directories at once, where the system can."""
    import ctypes

    swap = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    here, exchange = -100, 2  # AT_FDCWD and RENAME_EXCHANGE
    return bool(swap and not swap(here, os.fsencode(first), here, os.fsencode(second), exchange))


def _is_swappable(directory: str) -> bool:
    """Whether it holds only a model, and another directory can take its place unnoticed."""
    if system.is_url(directory) or os.path.ismount(directory):
        return False
    inside = os.path.join(os.getcwd(), "").startswith(os.path.join(directory, ""))
    writable = os.access(os.path.dirname(directory), os.W_OK)
    return set(os.listdir(directory)) <= set(_PARTS) and writable and not inside


def _swap_parts(stage: str, directory: str) -> None:
    """The old saved_model.pb goes first and the new one comes last, so two never mix."""
    there = gfile.listdir(directory)
    gfile.makedirs(aside := gfile.join(stage, "replaced"))
    moves = [(gfile.join(directory, n), gfile.join(aside, n)) for n in _PARTS if n in there]
    new = [name for name in reversed(_PARTS) if gfile.exists(gfile.join(stage, name))]
    moves += [(gfile.join(stage, name), gfile.join(directory, name)) for name in new]
    done: list[tuple[str, str]] = []
    try:
        for source, target in moves:
            done.append((source, target))
            gfile.rename(source, target)
    except BaseException:
        for source, target in reversed(done):
            if gfile.exists(target) and gfile.isdir(source):  # A store was part way through.
                assets.copy_missing(target, source)
                gfile.rmtree(target)
            elif gfile.exists(target):
                gfile.rename(target, source, overwrite=True)
        raise


@contextlib.contextmanager
def replacing(directory: str) -> Iterator[str]:
    """Like `staged`, but a model that is there is replaced, and other files are kept."""
    if not (gfile.isdir(directory) and gfile.listdir(directory)):
        check_free(directory)
        with staged(directory) as folder:
            yield folder
        return
    directory = directory if system.is_url(directory) else os.path.realpath(directory)
    swappable = _is_swappable(directory)
    home = os.path.dirname(directory) if swappable else directory
    gfile.makedirs(stage := gfile.join(home, _STAGE + os.urandom(8).hex()))
    try:
        yield stage
        if gfile.isdir(old := gfile.join(directory, constants.ASSETS_DIRECTORY)):
            assets.copy_missing(old, gfile.join(stage, constants.ASSETS_DIRECTORY))
        if swappable:
            shutil.copymode(directory, stage)
        if not (swappable and _exchange(stage, directory)):
            _swap_parts(stage, directory)
    finally:
        # If the old model could not be put back, all that is left of it is in there.
        aside = gfile.join(stage, "replaced")
        if mistakes.model_file(directory) or not (gfile.isdir(aside) and gfile.listdir(aside)):
            gfile.rmtree(stage)
