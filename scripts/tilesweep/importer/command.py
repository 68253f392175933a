"""The `tilesweep import` command."""

import argparse
import signal
import sys
from dataclasses import fields
from pathlib import Path

from tilesweep.console import STANDARD_OUTPUT, Parser, show
from tilesweep.counts import parse_count
from tilesweep.errors import UsageError, writing
from tilesweep.importer import attributes, crs, formats, names, pipeline
from tilesweep.importer.dataset import Manifest
from tilesweep.importer.model import Options

_SEED_LIMIT = 1 << 64
_EXAMPLES = """\
examples:
  tilesweep import buildings.gpkg -o buildings --attribute type --mercator
  tilesweep import trips.csv -o trips --columns pickup_lon,pickup_lat --sample 4M
  tilesweep run bin --data trips -o out"""


def _count(text: str) -> int:
    count = parse_count(text)
    if not count:
        raise argparse.ArgumentTypeError(f"{text!r} is not a count such as 5000, 64K or 4M")
    return count


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= _SEED_LIMIT:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 2^64 - 1")
    return int(text)


def _columns(text: str) -> tuple[str, ...]:
    columns = tuple(name.strip() for name in text.split(","))
    if len(columns) not in (1, 2, 3, 4) or not all(columns):
        raise argparse.ArgumentTypeError("give GEOMETRY, or X,Y, or X,Y,Z, or MINX,MINY,MAXX,MAXY")
    return columns


def _parser() -> argparse.ArgumentParser:
    table = "\n".join(f"  {kind.title:<21}{' '.join(kind.suffixes)}" for kind in formats.FORMATS)
    parser = Parser(
        "import",
        "Turn a file of points, lines or polygons into a dataset folder.",
        f"formats:\n{table}\n\n{_EXAMPLES}",
    )
    parser.usage = "%(prog)s FILE (-o DIR | --cache) [options]"
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="a local file, or a folder of Parquet parts"
    )
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("-o", "--output", type=Path, metavar="DIR", help="a new or empty folder")
    add("--cache", action="store_true", help="import into the cache and print the folder's path")

    add = parser.add_argument_group("what to read").add_argument
    add("--layer", metavar="NAME", help="the layer, where a file has several")
    add(
        "--columns",
        type=_columns,
        default=(),
        metavar="X,Y",
        help="X,Y or X,Y,Z, one geometry column, or MINX,MINY,MAXX,MAXY; by name, or position "
        "from 0",
    )
    add("--decimal", choices=".,", metavar="MARK", help="a CSV file's decimal mark: . or ,")
    add("--attribute", metavar="COLUMN", help="the column that gives the attribute word")
    add(
        "--attribute-as",
        choices=attributes.MODES,
        help="word: store the number as it is (default for numbers); class: one bit per distinct "
        "value, the commonest first (default for text)",
    )
    add("--sample", type=_count, metavar="N", help="keep N features at random, in file order")
    add("--seed", type=_seed, default=Options.seed, help="for --sample (default: %(default)s)")

    add = parser.add_argument_group("coordinates").add_argument
    add("--crs", help="the file's coordinate system, if missing or wrong, such as EPSG:32618")
    add("--mercator", "--web-mercator", action="store_true", help="project to Web Mercator")
    add(
        "--antimeridian",
        choices=("keep", "drop", "flat"),
        default=Options.antimeridian,
        help="for features over 180 degrees wide. keep: boxes go the short way round (default); "
        "drop: leave them out; flat: take the map as a plane",
    )

    add = parser.add_argument_group("description").add_argument
    add("--name", help="the dataset's name in results (default: the file's)")
    add("--credit", metavar="TEXT", help="who made the data")
    add("--licence", "--license", metavar="TEXT", help="the data's licence")
    parser.set_defaults(srid=None)
    return parser


def summary(manifest: Manifest) -> list[str]:
    """What the user should know about a dataset, a line each."""
    count = manifest["count"]
    first = f"{manifest['name']}: {count:,} {'feature' if count == 1 else 'features'}"
    if sample := manifest.get("sample"):
        first += f" sampled from {sample['of']:,}"
    lines = [f"{first}, bounds {' '.join(f'{edge:.10g}' for edge in manifest['bounds'])}"]
    if manifest["columns"]:
        lines.append(f"coordinates from {names.listing(manifest['columns'])}")
    if heights := manifest.get("heights"):
        column = names.quote(heights["column"]) if heights["column"] else "the geometry"
        missing = f", missing for {heights['missing']:,}" if heights["missing"] else ""
        lines.append(f"heights from {column}{missing}")
    if manifest["dropped"]:
        reasons = pipeline.describe_drops(manifest["dropped_reasons"])
        lines.append(f"dropped {manifest['dropped']:,}: {reasons}")
    if attribute := manifest.get("attribute"):
        mask = attributes.DEFAULT_CLASS_MASK
        passing = attribute.get("bits", [])[: mask.bit_length()]
        lines.append(
            f"attribute {names.quote(attribute['column'])}: {attribute['pass_default_mask']:,} "
            f"pass the default class mask {mask:#04x}"
            + (f" ({names.listing(passing)})" if passing else "")
        )
    return lines + [f"note: {note}" for note in manifest["notes"]]


def main(argv: list[str]) -> int:
    args = _parser().parse_args(argv)
    options = Options(**{each.name: getattr(args, each.name) for each in fields(Options)})
    if options.attribute_as and not options.attribute:
        raise UsageError("--attribute-as needs --attribute")
    if options.crs:
        crs.parse(options.crs)
    # Unwind as for Ctrl-C, so that nothing half-written stays behind.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda number, _frame: sys.exit(128 + number))

    if args.cache:
        from tilesweep.importer.cache import import_cached

        folder, manifest = import_cached(args.file, options)
    else:
        folder, manifest = args.output, pipeline.import_file(args.file, args.output, options)
    print(*summary(manifest), sep="\n  ", file=sys.stderr)
    if args.cache:
        # For a program to read, so not through `show`, which escapes odd characters.
        with writing(STANDARD_OUTPUT):
            print(folder)
    else:
        show([f"Wrote {folder}"])
    return 0
