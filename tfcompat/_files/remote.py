"""The file systems of URLs, through fsspec, whose `rm` and `mv` would take names for patterns."""

from __future__ import annotations

import concurrent.futures
import contextlib
import datetime
import errno
import functools
import io
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any, ClassVar, cast

import fsspec

from tfcompat import errors
from tfcompat._files.local import FileStatistics, Urls, failure
from tfcompat._files.transfers import Download, Upload, as_os_errors

_STORES = "s3", "s3a", "gs", "gcs"
_REQUESTS_AT_ONCE = 16


@contextlib.contextmanager
def supported(url: str) -> Iterator[None]:
    try:
        yield
    except (ImportError, ValueError) as error:
        cure = ' Run: pip install "fsspec[http]"' if url.startswith("http") else ""
        raise errors.UnimplementedError(None, None, f"Cannot open {url}: {error}.{cure}") from error


class _Lasting(concurrent.futures.ThreadPoolExecutor):
    """Works while Python exits, when files that were left open are sent, and no thread starts."""

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        with contextlib.suppress(RuntimeError):
            return super().submit(fn, *args, **kwargs)
        done: concurrent.futures.Future[Any] = concurrent.futures.Future()
        try:
            done.set_result(fn(*args, **kwargs))
        except Exception as error:
            done.set_exception(error)
        return done


@functools.cache
def _keep_working_at_exit(loop: Any) -> None:
    loop.set_default_executor(_Lasting(thread_name_prefix="fsspec"))


class Remote(Urls):
    """Any of fsspec's file systems."""

    uploads = True
    _reading: ClassVar[dict[str, Any]] = {}

    def __init__(self, url: str) -> None:
        with supported(url):
            self._fs = fsspec.core.url_to_fs(url)[0]
        self._fs.invalidate_cache()
        if self._fs.async_impl:
            _keep_working_at_exit(self._fs.loop)

    def _inner(self, url: str) -> str:
        """A URL's path in its file system."""
        path: str = fsspec.core.url_to_fs(url)[1]
        return path

    def _call(self, method: str, *arguments: Any, **options: Any) -> Any:
        with as_os_errors():
            return getattr(self._fs, method)(*arguments, **options)

    def _each(self, function: Callable[[str], object], paths: Sequence[str]) -> None:
        for path in paths:
            function(path)

    def open(self, path: str, mode: str) -> IO[bytes]:
        inner = self._inner(path)
        if mode == "rb":
            return self._download(path)
        old = self._check_target(path)
        if mode[0] == "r" and not old:
            raise failure(errno.ENOENT)
        with self._download(path) if old and mode[0] != "w" else contextlib.nullcontext() as kept:
            file = Upload(lambda spool: self._fs.put_file(spool, inner), mode, kept)
        return cast(IO[bytes], file)

    def _download(self, url: str) -> IO[bytes]:
        inner = self._inner(url)

        def opener() -> Any:
            file = self._fs.open(inner, "rb", **self._reading)
            if getattr(file, "details", {}).get("type") == "directory":
                raise failure(errno.EISDIR)
            return file

        return io.BufferedReader(Download(opener))

    def _check_target(self, url: str) -> FileStatistics | None:
        """Fail now, not when the file is sent. Returns what is there."""
        found = self.find(url)
        if found and found.is_directory:
            raise failure(errno.EISDIR)
        return found

    def stat(self, path: str) -> FileStatistics:
        info = self._call("info", self._inner(path))
        keys = "mtime", "LastModified", "last_modified", "created"
        time = next((info[key] for key in keys if key in info), 0)
        seconds = time.timestamp() if isinstance(time, datetime.datetime) else time
        nanoseconds = int(seconds * 1e9) if isinstance(seconds, int | float) else 0
        return FileStatistics(info.get("size") or 0, nanoseconds, info["type"] == "directory")

    def scan(self, path: str) -> dict[str, bool]:
        inner, found = self._inner(path).rstrip("/"), {}
        for info in self._call("ls", inner, detail=True):
            name = info["name"].rstrip("/")
            if name.lstrip("/") != inner.lstrip("/"):  # Or it is a file, or a folder's marker.
                found[name.rpartition("/")[2]] = info["type"] == "directory"
        return found

    def _split(self, path: str) -> tuple[str, str]:
        first, chain = _unchain(path)
        scheme, _, rest = first.partition("://")
        head, _, tail = rest.rpartition("/")
        return f"{scheme}://{head or '/' * rest.startswith('/')}{chain}", tail

    def _join(self, folder: str, name: str) -> str:
        first, chain = _unchain(folder)
        return f"{first.removesuffix('/')}/{name}{chain}"

    def makedirs(self, path: str) -> None:
        found = self.find(path)
        if found is None:
            self._make_folder(self._inner(path))
        elif not found.is_directory:
            raise failure(errno.EEXIST)

    def mkdir(self, path: str) -> None:
        self.stat(self._split(path.rstrip("/"))[0])
        self.makedirs(path)

    def _make_folder(self, inner: str) -> None:
        self._call("makedirs", inner, exist_ok=True)

    def _remove_folder(self, inner: str) -> None:
        self._call("rmdir", inner)

    def _tree(self, inner: str) -> tuple[list[str], list[str]]:
        """The files under a folder; and the folders that need to be made, each before its own."""
        found = self._call("find", inner, withdirs=True, detail=True)
        folders = {name.rstrip("/") for name in found if found[name]["type"] == "directory"}
        files = [name for name in found if found[name]["type"] != "directory"]
        return files, sorted({inner, *folders})

    def _remove_tree(self, files: list[str], folders: list[str]) -> None:
        self._each(functools.partial(self._call, "rm_file"), files)
        for folder in reversed(folders):
            with contextlib.suppress(FileNotFoundError):  # It was only implied by its files.
                self._remove_folder(folder)

    def remove(self, path: str) -> None:
        if self.stat(path).is_directory:
            raise failure(errno.EISDIR)
        self._call("rm_file", self._inner(path))

    def rmtree(self, path: str) -> None:
        inner = self._inner(path).rstrip("/")
        self._remove_tree(*(self._tree(inner) if self.stat(path).is_directory else ([inner], [])))

    def rename(self, source: str, target: str) -> None:
        old, new = self._inner(source).rstrip("/"), self._inner(target).rstrip("/")
        is_folder, there = self.stat(source).is_directory, self.find(target)
        if old == new:
            return
        if new.startswith(f"{old}/"):
            raise failure(errno.EINVAL)
        if there and there.is_directory != is_folder:
            raise failure(errno.ENOTDIR if is_folder else errno.EISDIR)
        if there and is_folder and self.listdir(target):
            raise failure(errno.ENOTEMPTY)
        if type(self._fs).mv is fsspec.AbstractFileSystem.mv:
            self._move(old, new, *(self._tree(old) if is_folder else ([old], [])))
        else:
            self._call("mv", old, new)  # It has a rename of its own.

    def _move(self, old: str, new: str, files: list[str], folders: list[str]) -> None:
        """Nothing is removed until all is copied."""
        for folder in folders:
            self._make_folder(new + folder.removeprefix(old))
        self._each(lambda path: self._call("cp_file", path, new + path.removeprefix(old)), files)
        self._remove_tree(files, folders)

    def duplicate(self, source: str, target: str) -> None:
        import shutil

        with self.open(source, "rb") as reader, self.open(target, "wb") as writer:
            shutil.copyfileobj(reader, writer, 1 << 20)

    @contextlib.contextmanager
    def lock(self, folder: str) -> Iterator[bool]:
        yield False


def _unchain(url: str) -> tuple[str, str]:
    """The URL up to the end of its own path, and what follows: "zip://a" and "::s3://b/c.zip"."""
    end = url.find("::", url.find("://"))
    return (url, "") if end < 0 or "://" not in url else (url[:end], url[end:])


class Unchained(Remote):
    """A file system that is inside no other, so that "::" is part of a name like the rest."""

    def _inner(self, url: str) -> str:
        path: str = self._fs._strip_protocol(url)
        return path

    _split = Urls._split
    _join = Urls._join


class Store(Unchained):
    """An object store. A folder is a prefix of keys; an empty one is marked by the key "name/"."""

    implies_folders = True
    _reading: ClassVar[dict[str, Any]] = {"cache_type": "none"}

    def __init__(self, url: str) -> None:
        with supported(url):
            cls = fsspec.get_filesystem_class(url.partition("://")[0])
            self._fs = cls(**cls._get_kwargs_from_urls(url), use_listings_cache=False)
        _keep_working_at_exit(self._fs.loop)

    def _each(self, function: Callable[[str], object], paths: Sequence[str]) -> None:
        if len(paths) == 1:
            function(paths[0])
            return
        with _Lasting(_REQUESTS_AT_ONCE) as pool:
            for start in range(0, len(paths), 1000):
                list(pool.map(function, paths[start : start + 1000]))

    def _check_target(self, url: str) -> FileStatistics | None:
        try:
            found = super()._check_target(url)
            if found is None:
                self._call("info", self._inner(url).partition("/")[0])
        except PermissionError:  # One may be allowed to write and not to look.
            return None
        return found

    def open(self, path: str, mode: str) -> IO[bytes]:
        if mode[0] == "a":
            self.find(path)  # Here, not being allowed to look must not pass for an empty file.
        return super().open(path, mode)

    def _make_folder(self, inner: str) -> None:
        if "/" not in inner.rstrip("/"):
            raise OSError(errno.ENOENT, "there is no such bucket")
        self._call("pipe_file", inner.rstrip("/") + "/", b"")

    def _remove_folder(self, inner: str) -> None:
        self._call("rm_file", f"{inner}/")

    def _tree(self, inner: str) -> tuple[list[str], list[str]]:
        keys = [key for key in self._call("find", inner) if key.startswith(f"{inner}/")]
        return [k for k in keys if not k.endswith("/")], [k[:-1] for k in keys if k.endswith("/")]

    def duplicate(self, source: str, target: str) -> None:
        self._call("cp_file", self._inner(source), self._inner(target))


class _Memory(Unchained):
    implies_folders = True


def system_of(url: str) -> Remote:
    scheme = url.partition("://")[0]
    return (Store if scheme in _STORES else _Memory if scheme == "memory" else Remote)(url)
