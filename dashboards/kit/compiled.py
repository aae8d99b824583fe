"""Keeps the compiled templates in the cache folder. Compiling them takes over a second, just as the service starts."""

import hashlib
import pickle
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from jinja2.bccache import Bucket, FileSystemBytecodeCache

from ingest import __version__
from ingest.rounds.odds_cache import cache_folder


class CompiledTemplates(FileSystemBytecodeCache):
    """A folder that cannot be written, or a damaged file, costs only time."""

    def __init__(self) -> None:
        super().__init__(str(cache_folder() / "templates"))

    def get_source_checksum(self, source: str) -> str:
        return hashlib.sha256(_compiler() + source.encode()).hexdigest()

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, ValueError, pickle.PickleError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(0o700, parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


@cache
def _compiler() -> bytes:
    """What the compiled code depends on besides its template: Jinja, and the settings and filters that it is given."""
    return f"{version('jinja2')} {__version__}".encode() + Path(__file__).with_name("setup.py").read_bytes()
