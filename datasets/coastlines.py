"""Makes a dataset of the 11M GSHHG coastline vertices in Debian's gmt-gshhg-full.

PYTHONPATH=scripts .venv/bin/python datasets/coastlines.py [--rivers] -o DIR
"""

import argparse
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

import h5py
import numpy as np

from tilesweep.errors import UsageError
from tilesweep.importer.command import summary
from tilesweep.importer.model import Batch, Options, Source, Vertices
from tilesweep.importer.pipeline import import_source

PACKAGED = Path("/usr/share/gmt-gshhg")
BINS_PER_ROW, BIN_ROWS = 360, 180
STEPS_PER_BIN = 65535
BATCH_VERTICES = 1 << 20


def vertices(file: h5py.File) -> Iterator[Batch]:
    """Decode offsets within one-degree bins, which run east from 0 and south from the pole."""
    segments_in_bin = file["N_segments_in_a_bin"][:]
    if len(segments_in_bin) != BINS_PER_ROW * BIN_ROWS:
        raise UsageError("its bins are not one degree wide; take the full-resolution file")
    bin_of_segment = np.repeat(np.arange(len(segments_in_bin)), segments_in_bin)
    first_of_segment = file["Id_of_first_point_in_a_segment"][:]
    # The file declares these signed, but they use all 16 bits.
    dx = file["Relative_longitude_from_SW_corner_of_bin"][:].astype(np.uint16)
    dy = file["Relative_latitude_from_SW_corner_of_bin"][:].astype(np.uint16)
    for start in range(0, len(dx), BATCH_VERTICES):
        points = np.arange(start, min(start + BATCH_VERTICES, len(dx)))
        segments = np.searchsorted(first_of_segment, points, side="right") - 1
        row, column = np.divmod(bin_of_segment[segments], BINS_PER_ROW)
        west, south = (column + 180) % 360 - 180, 89 - row
        yield Vertices(west + dx[points] / STEPS_PER_BIN, south + dy[points] / STEPS_PER_BIN), None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--rivers", action="store_true", help="its 2.6M river vertices instead")
    parser.add_argument("-o", "--output", type=Path, required=True)
    args = parser.parse_args()
    path = args.file or PACKAGED / ("binned_river_f.nc" if args.rivers else "binned_GSHHS_f.nc")
    if not path.is_file():
        raise UsageError(f"{path} is missing; install gmt-gshhg-full")
    lines = "rivers" if args.rivers else "shorelines"
    options = Options(
        name="rivers" if args.rivers else "coastlines",
        crs="EPSG:4326",
        credit=f"Wessel and Smith (1996), GSHHG full-resolution {lines}",
        licence="LGPL-3.0-or-later",
    )
    # A netCDF-4 file is an HDF5 file.
    with h5py.File(path, "r") as file:
        source = Source(vertices(file), total=int(file["N_points_in_file"][0]))
        print(*summary(import_source(nullcontext(source), str(path), args.output, options)))


if __name__ == "__main__":
    try:
        main()
    except (UsageError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
