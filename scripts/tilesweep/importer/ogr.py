"""Reads GeoJSON, FlatGeobuf, GeoPackage and Shapefile, zipped or not, through pyogrio."""

import os
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import pyarrow as pa
import pyogrio
import pyogrio.raw
import pyogrio.util

from tilesweep.errors import UsageError
from tilesweep.importer import arrow, geojson, names, shapefile
from tilesweep.importer.formats import files_read, format_of_suffix
from tilesweep.importer.model import Batch, Options, Source

# Fewer than for points, since one polygon can have thousands of vertices.
_BATCH_FEATURES = 1 << 13
_MOST_MESSAGES = 3
_PROXY_OPTIONS = ("GDAL_HTTP_PROXY", "GDAL_HTTPS_PROXY")
# RuntimeError covers pyogrio's errors, and zipfile's for encryption and unknown compression.
_READ_ERRORS = (RuntimeError, pa.ArrowException, zipfile.BadZipFile, zlib.error, UnicodeError)
_COUNTERS = {"GeoJSON": geojson.count_document, "GeoJSONSeq": geojson.count_sequence}

File = Path | zipfile.Path


def _choose_layer(layers: list[str], wanted: str | None) -> str:
    if wanted is not None:
        return layers[names.find(wanted, layers, "layer")]
    if not layers:
        raise UsageError("it has no layer with geometry")
    if len(layers) > 1:
        raise UsageError(f"it has the layers {names.listing(layers)}; choose one with --layer")
    return layers[0]


def _zip_members(path: Path) -> dict[str, str]:
    """The files in an archive that GDAL can read, by the name that --layer takes."""
    with zipfile.ZipFile(path) as archive:
        members = [PurePosixPath(name) for name in archive.namelist()]
    # macOS adds a "._" twin of every file.
    members = [member for member in members if not member.name.startswith(".")]
    readable = [
        member
        for member in members
        if (kind := format_of_suffix(member.suffix)) and kind.module == "ogr"
    ]
    readable = [m for m in readable if m.suffix.lower() not in (".json", ".zip")] or readable
    if not readable:
        raise UsageError("it holds no Shapefile, GeoPackage, FlatGeobuf or GeoJSON; unzip it")
    by_stem = {member.stem: str(member) for member in readable}
    return by_stem if len(by_stem) == len(readable) else {str(m): str(m) for m in readable}


def _stay_offline() -> None:
    """Stop GDAL from fetching a URL that a file names, such as a GeoJSON file's linked CRS.

    GDAL has no switch for this, but curl gives up before connecting if it cannot use the proxy.
    """
    pyogrio.set_gdal_config_options(dict.fromkeys(_PROXY_OPTIONS, "offline://offline"))
    for name in ("no_proxy", "NO_PROXY"):
        os.environ.pop(name, None)


@contextmanager
def _locate(path: Path, wanted: str | None) -> Iterator[tuple[File, str, str | None]]:
    """The dataset's file, GDAL's name for it, and the layer still to be chosen in it."""
    location = str(path.absolute())
    if path.suffix.lower() == ".zip":
        members = _zip_members(path)
        if len(members) == 1:
            [member] = members.values()
        else:
            member, wanted = members[_choose_layer(list(members), wanted)], None
        if member.lower().endswith(".shp"):
            shapefile.check_zipped(path, member)
        with zipfile.ZipFile(path) as archive:
            yield zipfile.Path(archive, member), f"/vsizip/{location}/{member}", wanted
        return
    files = files_read(path)
    if path.suffix.lower() == ".shp":
        shapefile.check_files(files)
    if pyogrio.util.vsi_path(location) == location:
        yield path, location, wanted
        return
    # pyogrio takes a path with ! or ; for a URI, and would open some other file.
    with tempfile.TemporaryDirectory() as folder:
        for file in files:
            Path(folder, "data" + file.suffix).symlink_to(file.absolute())
        yield path, str(Path(folder, "data" + path.suffix)), wanted


def _batches(
    reader: pa.RecordBatchReader, columns: list[str], attribute: str | None
) -> Iterator[Batch]:
    try:
        for batch in reader:
            yield (
                arrow.geometry([batch[name] for name in columns]),
                None if attribute is None else arrow.values(batch[attribute]),
            )
    except OSError as error:
        raise UsageError(f"cannot be read (damaged or cut short?): {error}") from error


@contextmanager
def _open_layer(file: File, location: str, layer: str | None, options: Options) -> Iterator[Source]:
    # GeoJSON has one layer, and listing it would cost a pass over the file.
    if layer is not None or "json" not in PurePosixPath(location).suffix.lower():
        listed = pyogrio.list_layers(location)
        layers = [name for name, geometry in listed if geometry or options.columns]
        layer = _choose_layer(layers, layer)
    info = pyogrio.read_info(location, layer=layer)
    fields = list(info["fields"])
    columns = [fields[names.find(name, fields)] for name in options.columns]
    attribute = fields[names.find(options.attribute, fields)] if options.attribute else None
    if not columns and info["geometry_type"] is None:
        raise UsageError("it has no geometry; name its coordinates with --columns X,Y")
    total = info["features"]
    if count := _COUNTERS.get(info["driver"]):
        with file.open("rb") as stream:
            total = count(stream)
    with pyogrio.raw.open_arrow(
        location,
        layer=layer,
        columns=columns if attribute is None else [*columns, attribute],
        read_geometry=not columns,
        batch_size=_BATCH_FEATURES,
        use_pyarrow=True,
    ) as (meta, reader):
        yield Source(
            _batches(reader, columns or [meta["geometry_name"] or "wkb_geometry"], attribute),
            total=total if total >= 0 else None,
            # A Shapefile counts its deleted records, and a GeoPackage's count can be stale.
            total_is_exact=info["driver"] in {"FlatGeobuf", *_COUNTERS},
            crs=None if columns else info["crs"],
            columns=columns,
        )


@contextmanager
def open_source(path: Path, options: Options) -> Iterator[Source]:
    _stay_offline()
    try:
        with (
            warnings.catch_warnings(record=True) as caught,
            _locate(path, options.layer) as (file, location, layer),
            _open_layer(file, location, layer, options) as source,
        ):
            yield source
            messages = dict.fromkeys(str(w.message) for w in caught if w.category is RuntimeWarning)
            source.notes += [f"GDAL: {text!r}" for text in list(messages)[:_MOST_MESSAGES]]
    except _READ_ERRORS as error:
        # The rest of this message advises on pyogrio's interface, not on the file.
        causes = str(error).partition("It might help")[0].strip("; \n").split("; ")
        raise UsageError(f"cannot be read: {'; '.join(causes[:_MOST_MESSAGES])}") from error
