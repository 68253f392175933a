"""Vertices and attribute values from Arrow arrays, which Parquet and GDAL both deliver."""

import numpy as np
import pyarrow as pa

from tilesweep.errors import UsageError
from tilesweep.importer import numerals, vertices
from tilesweep.importer.model import Batch, Floats, Indices, Labels, Values, Vertices

# A little-endian WKB point: a byte-order mark of 1, the type, x and y, then perhaps z and m.
_WKB_POINT_TYPES = {21: [1], 29: [1001, 2001, 0x80000001], 37: [3001]}
_WKB_POINT = {
    "names": ["order", "type", "x", "y"],
    "formats": ["u1", "<u4", "<f8", "<f8"],
    "offsets": [0, 1, 5, 13],
}
_WKB_Z_OFFSET, _WKB_POINT_WITH_M = 21, 2001
_BOX_FIELDS = ("xmin", "ymin", "xmax", "ymax")


def _storage(array: pa.Array) -> pa.Array:
    if isinstance(array, pa.ExtensionArray):
        array = array.storage
    return array.dictionary_decode() if pa.types.is_dictionary(array.type) else array


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.string_view())


def _is_bytes(kind: pa.DataType) -> bool:
    return kind in (pa.binary(), pa.large_binary(), pa.binary_view())


def _is_number(kind: pa.DataType) -> bool:
    tests = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_null)
    return any(test(kind) for test in tests)


def floats(array: pa.Array) -> Floats:
    """A numeric column as float64, with NaN for null."""
    array = _storage(array)
    if not (_is_number(array.type) or _is_text(array.type)):
        raise UsageError(f"a coordinate column holds {array.type}, not numbers")
    if array.type != pa.float64():
        array = array.cast(pa.float64(), safe=False)
    if array.null_count:
        return np.asarray(array.to_numpy(zero_copy_only=False))
    # The same as to_numpy, which would spend half a second on loading pandas.
    return np.frombuffer(array.buffers()[1] or b"", np.float64, len(array), 8 * array.offset)


def _heights(array: pa.Array) -> Floats | None:
    """A column that only its name marks as heights may hold anything."""
    array = _storage(array)
    if _is_text(array.type):
        return numerals.parse_or_nan([text or "" for text in array.to_pylist()], None)
    return floats(array) if _is_number(array.type) else None


def _values(array: pa.Array) -> Values:
    """An attribute column."""
    array = _storage(array)
    if pa.types.is_boolean(array.type):
        array = array.cast(pa.uint8())
    if _is_number(array.type):
        return floats(array)
    if pa.types.is_nested(array.type) or _is_bytes(array.type):
        raise UsageError(f"the attribute column holds {array.type}, not numbers or text")
    encoded = array.cast(pa.large_string()).fill_null("").dictionary_encode()
    return Labels(encoded.dictionary.to_pylist(), encoded.indices.to_numpy().astype(np.intp))


def _wkb_points(array: pa.Array) -> Vertices | None:
    """View a column of nothing but points in place, without making an object of each."""
    offset_type = {pa.binary(): "<i4", pa.large_binary(): "<i8"}.get(array.type)
    if offset_type is None or array.null_count or len(array) == 0:
        return None
    _, offset_buffer, data = array.buffers()
    offsets = np.frombuffer(offset_buffer, offset_type, array.offset + len(array) + 1)
    offsets = offsets[array.offset :]
    size = int(offsets[1] - offsets[0])
    if size not in _WKB_POINT_TYPES or (np.diff(offsets) != size).any():
        return None
    layout = np.dtype({**_WKB_POINT, "itemsize": size})  # type: ignore[call-overload]
    points = np.frombuffer(data, layout, len(array), int(offsets[0]))
    if (points["order"] != 1).any() or not np.isin(points["type"], _WKB_POINT_TYPES[size]).all():
        return None
    z = None
    if size > _WKB_Z_OFFSET:
        third = np.ndarray(len(array), "<f8", data, int(offsets[0]) + _WKB_Z_OFFSET, size)
        z = np.where(points["type"] == _WKB_POINT_WITH_M, np.nan, third)
    return Vertices(points["x"].copy(), points["y"].copy(), z=z)


def _native(array: pa.Array) -> Vertices:
    """GeoArrow's encodings: coordinates, inside up to three levels of lists."""
    ends: Indices | None = None  # where each feature ends, at the level reached so far
    while pa.types.is_list(array.type) or pa.types.is_large_list(array.type):
        lengths = array.value_lengths().fill_null(0).to_numpy()
        offsets = np.concatenate([[0], np.cumsum(lengths, dtype=np.intp)])
        ends = offsets[1:] if ends is None else offsets[ends]
        array = array.flatten()
    counts = None if ends is None else np.diff(ends, prepend=0)
    if pa.types.is_fixed_size_list(array.type) and array.type.list_size >= 2:
        xy = np.full((len(array), array.type.list_size), np.nan)
        valid = array.is_valid().to_numpy(zero_copy_only=False)
        xy[valid] = floats(array.flatten()).reshape(-1, array.type.list_size)
        has_z = array.type.list_size > 2 and array.type.value_field.name != "xym"
        return Vertices(xy[:, 0], xy[:, 1], counts, xy[:, 2] if has_z else None)
    if pa.types.is_struct(array.type):
        fields = dict(zip([field.name for field in array.type], array.flatten(), strict=True))
        if {"x", "y"} <= fields.keys():
            z = floats(fields["z"]) if "z" in fields else None
            return Vertices(floats(fields["x"]), floats(fields["y"]), counts, z)
        if counts is None and set(_BOX_FIELDS) <= fields.keys():
            return vertices.from_columns([floats(fields[name]) for name in _BOX_FIELDS])
    raise UsageError(f"the geometry column holds {array.type}, not WKB, WKT or coordinates")


def _geometry(array: pa.Array) -> Vertices:
    if not (_is_text(array.type) or _is_bytes(array.type)):
        return _native(array)
    if (points := _wkb_points(array)) is not None:
        return points

    from tilesweep.importer import well_known

    if _is_text(array.type):
        return well_known.from_text(array.to_pylist())
    return well_known.from_wkb(array.to_numpy(zero_copy_only=False))


def decode(
    batch: pa.RecordBatch, columns: list[str], height: str | None, attribute: str | None
) -> Batch:
    """Decode one geometry column, or two or four coordinate columns, and the attribute."""
    if len(columns) == 1:
        found = _geometry(_storage(batch[columns[0]]))
    else:
        heights = None if height is None else _heights(batch[height])
        found = vertices.from_columns([floats(batch[name]) for name in columns], heights)
    return found, None if attribute is None else _values(batch[attribute])
