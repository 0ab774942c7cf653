"""From a path to grids: one for a text file, and one for each sheet of a workbook."""

import gzip
import io
import os
import zlib
from os import PathLike

from graphinfer.io._grid import MAX_BYTES, Grid, check_size
from graphinfer.io._options import Options
from graphinfer.io._receipt import Ledger
from graphinfer.io._text import decode, text_grid
from graphinfer.io._workbooks import is_workbook, sheets

FilePath = str | PathLike[str]


def load(path: FilePath) -> tuple[Ledger, bytes]:
    """Return the bytes of a file, unpacked if they are gzipped."""
    if not isinstance(path, str | PathLike):
        raise ValueError(f"Expected the path of a file, not a {type(path).__name__}.")
    path = os.path.expanduser(path)
    ledger = Ledger(os.path.basename(path))
    try:
        with open(path, "rb", buffering=0) as file:
            check_size(ledger, os.fstat(file.fileno()).st_size, MAX_BYTES, "bytes")
            raw = file.readall()
        if raw.startswith(b"\x1f\x8b"):
            raw = gzip.GzipFile(fileobj=io.BytesIO(raw)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise Ledger(path).error(f"the file cannot be opened ({reason}).") from None
    check_size(ledger, len(raw), MAX_BYTES, "bytes")
    return ledger, raw


def grids_of(ledger: Ledger, raw: bytes, options: Options, *, spaces: bool = True) -> list[Grid]:
    if is_workbook(raw):
        return sheets(ledger, raw)
    return [text_grid(ledger, decode(ledger, raw, options), options, spaces=spaces)]
