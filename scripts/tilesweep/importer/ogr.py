"""Reads GeoJSON, FlatGeobuf, GeoPackage and Shapefile, zipped or not, through pyogrio."""

import os
import shutil
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path, PurePosixPath

import pyarrow as pa
import pyogrio
import pyogrio.raw
import pyogrio.util

from tilesweep.errors import UsageError, writing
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
# The dataset's file, GDAL's name for it, and the layer still to be chosen in it.
Located = tuple[File, str, str | None]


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
def _stand_in(files: Sequence[File]) -> Iterator[str]:
    """The name of the first file in a folder that has only these, under a plain name."""
    with tempfile.TemporaryDirectory() as folder:
        twins = [Path(folder, "data" + PurePosixPath(file.name).suffix) for file in files]
        for file, twin in zip(files, twins, strict=True):
            if isinstance(file, Path):
                twin.symlink_to(file.absolute())
                continue
            with file.open("rb") as packed, writing(twin), twin.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        yield str(twins[0])


def _without_table(
    files: Sequence[File], mismatch: str, options: Options, notes: list[str]
) -> AbstractContextManager[str]:
    """A Shapefile's shapes alone, since nothing tells which of them the table's rows describe."""
    if options.attribute or options.columns:
        raise UsageError(f"{mismatch}, so its columns cannot be used")
    notes.append(f"{mismatch}; the .dbf was ignored")
    return _stand_in([file for file in files if not file.name.lower().endswith(".dbf")])


@contextmanager
def _locate_zipped(path: Path, options: Options, notes: list[str]) -> Iterator[Located]:
    members, wanted = _zip_members(path), options.layer
    if len(members) == 1:
        [member] = members.values()
    else:
        member, wanted = members[_choose_layer(list(members), wanted)], None
    with zipfile.ZipFile(path) as archive:
        file = zipfile.Path(archive, member)
        if member.lower().endswith(".shp") and (mismatch := shapefile.check_zipped(path, member)):
            beside = [name for name in archive.namelist() if name[:-4] == member[:-4]]
            files = [zipfile.Path(archive, name) for name in dict.fromkeys([member, *beside])]
            with _without_table(files, mismatch, options, notes) as location:
                yield file, location, None
        else:
            yield file, f"/vsizip/{path.absolute()}/{member}", wanted


@contextmanager
def _locate(path: Path, options: Options, notes: list[str]) -> Iterator[Located]:
    files, location = files_read(path), str(path.absolute())
    if path.suffix.lower() == ".shp" and (mismatch := shapefile.check_files(files)):
        with _without_table(files, mismatch, options, notes) as location:
            yield path, location, None
    elif pyogrio.util.vsi_path(location) == location:
        yield path, location, options.layer
    else:
        # pyogrio takes a path with ! or ; for a URI, and would open some other file.
        with _stand_in(files) as location:
            yield path, location, options.layer


def _batches(
    reader: pa.RecordBatchReader, columns: list[str], height: str | None, attribute: str | None
) -> Iterator[Batch]:
    try:
        for batch in reader:
            yield arrow.decode(batch, columns, height, attribute)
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
    chosen, third = names.split_height(fields, [names.find(n, fields) for n in options.columns])
    columns, height = [fields[i] for i in chosen], None if third is None else fields[third]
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
        columns=[name for name in (*columns, height, attribute) if name is not None],
        read_geometry=not columns,
        batch_size=_BATCH_FEATURES,
        use_pyarrow=True,
    ) as (meta, reader):
        yield Source(
            _batches(
                reader, columns or [meta["geometry_name"] or "wkb_geometry"], height, attribute
            ),
            total=total if total >= 0 else None,
            # A Shapefile counts its deleted records, and a GeoPackage's count can be stale.
            total_is_exact=info["driver"] in {"FlatGeobuf", *_COUNTERS},
            crs=None if columns else info["crs"],
            columns=columns,
            height=height,
        )


@contextmanager
def open_source(path: Path, options: Options) -> Iterator[Source]:
    _stay_offline()
    locate = _locate_zipped if path.suffix.lower() == ".zip" else _locate
    notes: list[str] = []
    try:
        with (
            warnings.catch_warnings(record=True) as caught,
            locate(path, options, notes) as (file, location, layer),
            _open_layer(file, location, layer, options) as source,
        ):
            source.notes += notes
            yield source
            messages = dict.fromkeys(str(w.message) for w in caught if w.category is RuntimeWarning)
            source.notes += [f"GDAL: {text!r}" for text in list(messages)[:_MOST_MESSAGES]]
    except _READ_ERRORS as error:
        # The rest of this message advises on pyogrio's interface, not on the file.
        causes = str(error).partition("It might help")[0].strip("; \n").split("; ")
        raise UsageError(f"cannot be read: {'; '.join(causes[:_MOST_MESSAGES])}") from error
