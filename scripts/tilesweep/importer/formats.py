"""The table of file formats. A format's libraries are loaded only when a file needs them."""

import importlib
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from tilesweep.errors import UsageError
from tilesweep.importer import parts
from tilesweep.importer.model import Options, Source


@dataclass(frozen=True)
class Format:
    title: str
    suffixes: tuple[str, ...]
    module: str  # in this package; it has open_source(path, options)
    options: tuple[str, ...]  # those of _FORMAT_OPTIONS that it takes


_FORMAT_OPTIONS = ("layer", "columns", "decimal")
_GIS = ("layer", "columns")
_PARQUET = Format("Parquet, GeoParquet", parts.SUFFIXES, "parquet", ("columns",))
FORMATS = (
    Format("CSV", (".csv", ".tsv", ".txt"), "delimited", ("columns", "decimal")),
    _PARQUET,
    Format("GeoJSON", (".geojson", ".json", ".geojsonl", ".geojsons"), "ogr", _GIS),
    Format("FlatGeobuf", (".fgb",), "ogr", _GIS),
    Format("GeoPackage", (".gpkg",), "ogr", _GIS),
    Format("Shapefile", (".shp", ".zip"), "ogr", _GIS),
    Format("LAS, LAZ, COPC", (".las", ".laz"), "las", ()),
    Format("NumPy", (".npy",), "npy", ("columns",)),
)
_SHAPEFILE_SIDECARS = (".shx", ".dbf", ".prj", ".cpg")


def format_of_suffix(suffix: str) -> Format | None:
    return next((kind for kind in FORMATS if suffix.lower() in kind.suffixes), None)


def format_of(path: Path) -> Format:
    """The format of a local file, or folder of parts, that exists."""
    if not path.exists():
        hint = " (only local files are read)" if ":/" in str(path) else ""
        raise UsageError(f"{path}: no such file{hint}")
    if path.is_dir():
        if not parts.find(path):
            raise UsageError(f"{path}: a folder with no Parquet files; name one file in it")
        return _PARQUET
    if not path.is_file():
        raise UsageError(f"{path}: not a regular file")
    kind = format_of_suffix(path.suffix)
    if kind is None:
        known = " ".join(suffix for kind in FORMATS for suffix in kind.suffixes)
        raise UsageError(f"{path}: unknown format; the name must end in one of {known}")
    return kind


def files_read(path: Path) -> list[Path]:
    """The file, and those beside it that are part of the same data; or a folder's parts."""
    if path.is_dir():
        return parts.find(path)
    sidecars = []
    if path.suffix.lower() == ".shp":
        endings = [*_SHAPEFILE_SIDECARS, *map(str.upper, _SHAPEFILE_SIDECARS)]
        sidecars = [path.with_suffix(ending) for ending in endings]
    elif path.suffix.lower() == ".gpkg":
        # Edits that an open program has saved, but that SQLite has yet to merge.
        sidecars = [Path(f"{path.resolve()}-wal")]
    return [path, *(file for file in sidecars if file.is_file() and file.stat().st_size)]


def open_source(kind: Format, path: Path, options: Options) -> AbstractContextManager[Source]:
    for option in _FORMAT_OPTIONS:
        if getattr(options, option) and option not in kind.options:
            raise UsageError(f"--{option} does not apply to {kind.title}")
    reader = importlib.import_module(f"tilesweep.importer.{kind.module}")
    source: AbstractContextManager[Source] = reader.open_source(path, options)
    return source
