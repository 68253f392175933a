"""Remakes datasets/cities from GeoNames' cities, as Debian's libtimezonemap-data ships them.

PYTHONPATH=scripts .venv/bin/python datasets/cities.py -o DIR
"""

import argparse
import sys
from contextlib import nullcontext
from pathlib import Path

import numpy as np

from tilesweep.errors import UsageError
from tilesweep.importer.command import summary
from tilesweep.importer.model import Options, Source, Vertices
from tilesweep.importer.pipeline import import_source

PACKAGED = Path("/usr/share/libtimezonemap/ui/cities15000.txt")
LATITUDE_COLUMN, LONGITUDE_COLUMN = 4, 5
OPTIONS = Options(
    name="cities",
    crs="EPSG:4326",
    credit="GeoNames (https://www.geonames.org/), cities of over 15,000 people",
    licence="CC-BY-4.0",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, default=PACKAGED)
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    if not args.file.is_file():
        raise UsageError(f"{args.file} is missing; install libtimezonemap-data")
    lon, lat = np.loadtxt(
        args.file,
        delimiter="\t",
        usecols=(LONGITUDE_COLUMN, LATITUDE_COLUMN),
        comments=None,
        encoding="utf-8",
        ndmin=2,
        unpack=True,
    )
    source = Source(iter([(Vertices(lon, lat), None)]))
    print(*summary(import_source(nullcontext(source), str(args.file), args.output, OPTIONS)))


if __name__ == "__main__":
    try:
        main()
    except (UsageError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
