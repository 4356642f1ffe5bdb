"""Numba's disk cache of compiled loops, changed so that a bad cache file causes no error."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from numba.core.caching import FunctionCache, IndexDataCacheFile

# An earlier release's cache may name a class or a module that has since been renamed.
_UNREADABLE = OSError, EOFError, pickle.UnpicklingError, AttributeError, ImportError


class _CacheFile(IndexDataCacheFile):
    """A cache file that counts as missing if it is unreadable, so that it gets replaced."""

    def _load_index(self) -> dict[object, str]:
        with suppress(*_UNREADABLE):
            return super()._load_index()
        return {}

    def load(self, key: object) -> object:
        with suppress(*_UNREADABLE):
            return super().load(key)
        return None

    def save(self, key: object, data: object) -> None:
        with suppress(OSError):  # a full disk
            super().save(key, data)


class LoopCache(FunctionCache):
    """A cache that an edit to any file in the function's folder invalidates, to cover callees."""

    def __init__(self, function: Callable[..., object]) -> None:
        super().__init__(function)
        checksum = _folder_checksum(Path(function.__code__.co_filename).parent)
        self._cache_file = _CacheFile(self.cache_path, self._impl.filename_base, checksum)

    def has_entries(self) -> bool:
        return bool(self._cache_file._load_index())


@cache
def _folder_checksum(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))
