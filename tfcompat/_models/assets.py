"""A SavedModel's assets, and the rule that keeps their paths inside its directory."""

from __future__ import annotations

import dataclasses
import itertools
import os
import pathlib
import re
from collections.abc import Iterator

from tfcompat import _protos, errors
from tfcompat._files import gfile, system
from tfcompat._graph.confinement import Home
from tfcompat._models import constants, mistakes


def check_inside(directory: str, path: str) -> None:
    """Raise ValueError if links lead `path` out of the model's directory.

    Where saved_model.pb is a link too, as in a download cache, its real directory also counts.
    """
    if system.is_url(directory):
        return
    real = pathlib.Path(os.path.realpath(path))
    if real.is_relative_to(os.path.realpath(directory)):
        return
    model = mistakes.model_file(directory)
    if not (model and real.is_relative_to(os.path.dirname(os.path.realpath(model)))):
        how = "lies" if real == pathlib.Path(os.path.abspath(path)) else f"is a link to {real},"
        raise ValueError(f"{path} {how} outside the model's directory.")


def home(directory: str, is_saved_model: bool) -> Home:
    """What lets a model's ops read the files in its directory, and no others."""
    directory = directory if system.is_url(directory) else os.path.abspath(directory)

    def check(raw: bytes) -> None:
        path = system.as_path(raw)
        if system.is_url(directory):
            inner = path.removeprefix(directory.rstrip("/") + "/")
            inside = inner != path and not re.search(r"::|[%?#*\\]|(^|/)\.\.(/|$)", inner)
        else:
            inside = not system.is_url(path)
        if not inside:
            raise ValueError(f"{path} lies outside {directory}.")
        check_inside(directory, path)

    return Home(check, is_saved_model)


def copy_tree(directory: str, source: str, target: str, above: tuple[str, ...] = ()) -> None:
    """Copy a file or a folder of the model in `directory`."""
    check_inside(directory, source)
    if not gfile.isdir(source):
        gfile.copy(source, target)
        return
    real = os.path.realpath(source)
    if real in above:
        raise ValueError(f"{source} is a link to a folder that holds it.")
    gfile.makedirs(target)
    for name in gfile.listdir(source):
        copy_tree(directory, gfile.join(source, name), gfile.join(target, name), (*above, real))


def copy_missing(source: str, target: str) -> None:
    """Copy those files under a folder that another lacks."""
    for folder, _, names in gfile.walk(source):
        gfile.makedirs(copies := target + folder.removeprefix(source))
        for name in set(names).difference(gfile.listdir(copies)):
            gfile.copy(gfile.join(folder, name), gfile.join(copies, name))


class AssetSources(dict[str, str]):
    """The files and folders that an export copies, by their names in the model."""

    def add(self, source: str) -> str:
        base = os.path.basename(source.rstrip("/"))
        if base in ("", ".", ".."):
            raise ValueError(f"The asset's path {source!r} does not end in a name.")
        if not gfile.exists(source):
            raise errors.NotFoundError(None, None, f"The asset {source} does not exist.")
        names = (f"{base}_{n}" if n else base for n in itertools.count())
        return next(name for name in names if self.setdefault(name, source) == source)

    def copy_into(self, directory: str) -> None:
        """Give a model those that it does not have yet."""
        for name, source in self.items():
            if gfile.exists(target := gfile.join(directory, constants.ASSETS_DIRECTORY, name)):
                continue
            system.make_parent(target)
            if gfile.isdir(source):
                copy_tree(source, source, target)
            else:
                gfile.copy(source, target)


@dataclasses.dataclass(frozen=True)
class AssetFile:
    """A file that a model needs, and the tensor that is fed its path when the model loads."""

    filename: str
    tensor_name: str
    _directory: str = dataclasses.field(repr=False)

    @property
    def path(self) -> str:
        """Raises ValueError if the name, or a link, leads out of the model's directory."""
        name = pathlib.PureWindowsPath(self.filename)  # It splits at both kinds of slash.
        chained = system.is_url(self._directory) and "::" in self.filename
        if name.anchor or ".." in name.parts or "\0" in self.filename or chained:
            raise ValueError(f"The asset {self.filename!r} lies outside the model's directory.")
        path = gfile.join(self._directory, constants.ASSETS_DIRECTORY, self.filename)
        check_inside(self._directory, path)
        return path


def asset_files(meta_graph: _protos.MetaGraphDef, directory: str) -> Iterator[AssetFile]:
    """The assets of a graph. TensorFlow 1 lists them in a collection, and 2 in a field."""
    from google.protobuf.message import DecodeError

    listed = list(meta_graph.asset_file_def)
    if not listed and constants.ASSETS_KEY in meta_graph.collection_def:
        packed = meta_graph.collection_def[constants.ASSETS_KEY].any_list.value
        try:
            listed = [_protos.AssetFileDef.FromString(each.value) for each in packed]
        except DecodeError:
            raise OSError(f"The list of assets of the model in {directory} is damaged.") from None
    return (AssetFile(each.filename, each.tensor_info.name, directory) for each in listed)
