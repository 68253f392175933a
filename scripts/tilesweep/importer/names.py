"""Finds columns and layers by name, however the file spells them."""

import difflib
import re
from collections.abc import Sequence

from tilesweep.errors import UsageError

_GEOMETRY = "geometry geom thegeom wkt wkb wktgeom geometrywkt geomwkt wkbgeometry"
_LONGITUDE = "longitude lon lng long"
_LATITUDE = "latitude lat"
# In order of preference. Each entry has the accepted names of one, two or four columns.
_LAYOUTS = (
    (_GEOMETRY,),
    (
        "xmin minx west minlon lonmin",
        "ymin miny south minlat latmin",
        "xmax maxx east maxlon lonmax",
        "ymax maxy north maxlat latmax",
    ),
    (_LONGITUDE, _LATITUDE),
    ("x pointx xcoord xcoordinate", "y pointy ycoord ycoordinate"),
    ("easting", "northing"),
)
_HEIGHTS = ("z", "pointz", "zcoord", "elevation", "elev", "ele", "altitude", "alt", "height")
_MOST_LISTED = 20
_LONGEST_SHOWN = 60


def quote(text: str) -> str:
    """Text from a file, made short and safe for a terminal."""
    return repr(text if len(text) <= _LONGEST_SHOWN else text[:_LONGEST_SHOWN] + "...")


def listing(names: Sequence[str]) -> str:
    shown = ", ".join(quote(name) for name in names[:_MOST_LISTED])
    return (shown + ", ..." if len(names) > _MOST_LISTED else shown) or "none"


def _plain(name: str) -> str:
    """A name without its case, spacing, punctuation and bracketed unit."""
    return re.sub(r"\(.*?\)|\[.*?\]|[\W_]", "", name.casefold())


def _has_word(name: str, words: str) -> bool:
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)
    return any(part.lower() in words.split() for part in parts)


def find(wanted: str, names: Sequence[str], kind: str = "column") -> int:
    """The position of the name that the user asked for."""
    exact = [i for i, name in enumerate(names) if name.strip() == wanted]
    found = exact or [i for i, name in enumerate(names) if _plain(name) == _plain(wanted) != ""]
    if len(found) > 1:
        raise UsageError(f"{len(found)} {kind}s are named {quote(wanted)}")
    if found:
        return found[0]
    if wanted.isdecimal() and int(wanted) < len(names):
        return int(wanted)
    nearest = difflib.get_close_matches(wanted, names, n=1)
    hint = f" (did you mean {quote(nearest[0])}?)" if nearest else ""
    raise UsageError(f"no {kind} {quote(wanted)}{hint}; the {kind}s are {listing(names)}")


def are_degrees(names: Sequence[str]) -> bool:
    """Whether these coordinate columns call themselves longitude and latitude."""
    return len(names) == 2 and _has_word(names[0], _LONGITUDE) and _has_word(names[1], _LATITUDE)


def split_height(names: Sequence[str], columns: list[int]) -> tuple[list[int], int | None]:
    """The columns without a third, and the position of the points' heights if they have any."""
    if len(columns) == 3:
        return columns[:2], columns[2]
    plain = [None if i in columns else _plain(name) for i, name in enumerate(names)]
    found = [plain.index(name) for name in _HEIGHTS if name in plain]
    return columns, found[0] if found and len(columns) == 2 else None


def coordinate_columns(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """The positions of a geometry column, of x and y, or of a box's four edges."""
    if wanted:
        return [find(name, names) for name in wanted]
    plain = [_plain(name) for name in names]
    candidates = [
        [[i for i, name in enumerate(plain) if name in role.split()] for role in layout]
        for layout in _LAYOUTS
    ]
    # Last, names such as stop_lon and decimalLatitude.
    candidates.append(
        [
            [i for i, name in enumerate(names) if _has_word(name, role)]
            for role in (_LONGITUDE, _LATITUDE)
        ]
    )
    for roles in candidates:
        found = [i for role in roles for i in role]
        if not all(roles) or len(set(found)) < len(found):
            continue
        if len(found) > len(roles):
            raise UsageError(
                f"several columns could hold the coordinates: {listing([names[i] for i in found])}"
                "; choose with --columns X,Y"
            )
        return found
    raise UsageError(
        f"no coordinate or geometry columns among {listing(names)}; name them with --columns X,Y"
    )
