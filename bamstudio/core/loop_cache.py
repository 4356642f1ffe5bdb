"""Numba's cache of compiled loops, made so that its state can never break a run."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile

# An earlier release's cache may name a class or a module that has since been renamed.
_UNREADABLE = OSError, EOFError, pickle.UnpicklingError, AttributeError, ImportError


class _CacheFile(IndexDataCacheFile):
    """A file that is empty or cut short counts as missing, so the next compile replaces it."""

    def _load_index(self) -> dict[Any, str]:
        with suppress(*_UNREADABLE):
            return super()._load_index()
        return {}

    def load(self, key: Any) -> Any:
        with suppress(*_UNREADABLE):
            return super().load(key)
        return None

    def save(self, key: Any, data: Any) -> None:
        with suppress(OSError):  # a full disk
            super().save(key, data)


class LoopCache(FunctionCache):
    """It watches the function's whole folder, or it would miss an edit to a callee there."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = _stamp(Path(function.__code__.co_filename).parent)
        self._cache_file = _CacheFile(self.cache_path, self._impl.filename_base, stamp)

    def has_entries(self) -> bool:
        return bool(self._cache_file._load_index())


@cache
def _stamp(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))
