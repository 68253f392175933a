"""Streams a source of features into a dataset folder."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from tilesweep.errors import UsageError, writing
from tilesweep.importer import crs, dataset, formats, names, sampling
from tilesweep.importer.attributes import DEFAULT_CLASS_MASK, Encoder
from tilesweep.importer.bulk import Bulk
from tilesweep.importer.dataset import Manifest
from tilesweep.importer.features import Cleaner
from tilesweep.importer.model import Features, Options, Source, WrongGuessError
from tilesweep.importer.progress import progress
from tilesweep.importer.spool import Spool
from tilesweep.importer.staging import staged

_FULL_TURN = 360


def describe_drops(reasons: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())


class _Import:
    """One attempt: `read` the source to its end, then `write` into `folder`, for `target`."""

    def __init__(self, source: Source, options: Options, folder: Path, target: Path) -> None:
        self._source, self._options = source, options
        self._folder, self._target = folder, target
        self._crs = options.crs or source.crs or (f"EPSG:{options.srid}" if options.srid else None)
        if source.is_projected and not self._crs:
            if options.mercator:
                raise UsageError("its projection is unknown; for --mercator, name it with --crs")
            options = replace(options, antimeridian="flat")
        self._encoder = (
            Encoder(options.attribute, options.attribute_as) if options.attribute else None
        )
        self._cleaner = Cleaner(self._crs, options, self._encoder)
        self._bulk = Bulk()
        self._arrays = {dataset.POINTS}
        self._usable = 0
        self._notes: list[str] = []

    def read(self, spool: Spool) -> None:
        source, cleaner = self._source, self._cleaner
        self._check_count(source.total or 0)
        with progress(source.total) as advance:
            for vertices, values in source.batches:
                self._check_srids(vertices.srids)
                features = cleaner.clean(vertices, values)
                self._usable += len(features)
                self._check_count(self._usable)
                self._bulk.add(*features.centres)
                self._arrays.update(dataset.arrays_for(features))
                with writing(self._target):
                    spool.add([features.codes, features.heights, *features.edges])
                advance(len(vertices))
        found = cleaner.read + source.dropped.total()
        if source.total_is_exact and found < (source.total or 0):
            raise UsageError(
                f"it ends after {found:,} of the {source.total:,} features that it declares"
            )
        if not self._usable:
            why = f"dropped {describe_drops(self._dropped())}" if found else "it has no features"
            raise UsageError(f"no usable geometry: {why}")
        self._check_degrees()

    def _check_srids(self, srids: frozenset[int]) -> None:
        known = self._options.srid
        if self._options.crs or self._source.crs or srids <= {known}:
            return
        if not known:
            raise WrongGuessError(srid=min(srids))
        raise UsageError(
            f"its geometries have the SRIDs {known} and {min(srids - {known})}; if those are the "
            "same coordinate system, name it with --crs"
        )

    def _check_count(self, count: int) -> None:
        dataset.check_count(min(count, self._options.sample or count))

    def _dropped(self) -> dict[str, int]:
        return dict(sorted((self._source.dropped + self._cleaner.dropped).items()))

    def _check_degrees(self) -> None:
        """Stop taking the coordinates for degrees, where their bulk says that they are not."""
        if self._options.crs or self._options.mercator:
            return
        if not crs.off_globe(*np.transpose(self._bulk.core())).any():
            return
        if self._crs != crs.WEB_MERCATOR and (
            self._cleaner.crossing.count or self._cleaner.wide.count
        ):
            raise WrongGuessError(antimeridian="flat")
        if (
            self._crs
            and np.abs(self._bulk.median()).max() > _FULL_TURN
            and crs.is_degrees(self._crs)
        ):
            self._notes.append(
                f"the coordinates are too large for the degrees of {names.quote(self._crs)}; "
                "name their system with --crs"
            )
            self._crs = None

    def _range_notes(self, box: list[float]) -> list[str]:
        declared = self._crs in crs.LON_LAT or names.are_degrees(self._source.columns)
        if self._options.crs or self._options.mercator or self._notes or not declared:
            return self._notes
        if crs.off_globe(np.array(box[0::2]), np.array(box[1::2])).any():
            return ["the bounds are not those of longitude and latitude; are x and y swapped?"]
        return []

    def _chosen(self, spool: Spool) -> Iterator[Features]:
        def spooled() -> Iterator[Features]:
            return (Features(tuple(edges), codes, heights) for codes, heights, *edges in spool)

        size, seed = self._options.sample, self._options.seed
        if not size or size >= self._usable:
            return spooled()
        identify = self._encoder.identifier() if self._encoder else np.asarray
        hashes = (sampling.hashes_of(features, seed, identify) for features in spooled())
        return sampling.take(spooled(), sampling.choose(hashes, size, self._folder))

    def write(self, spool: Spool) -> Manifest:
        with dataset.Writer(self._folder, self._arrays, self._bulk) as writer:
            for features in self._chosen(spool):
                writer.append(features)
                if self._encoder and features.codes is not None:
                    self._encoder.count(features.codes)
        manifest = self._describe(writer)
        if self._encoder:
            manifest["attribute"] = self._encoder.finish()
            passing = dataset.map_attributes(self._folder, self._encoder.words, DEFAULT_CLASS_MASK)
            manifest["attribute"]["pass_default_mask"] = passing
        dataset.write_manifest(self._folder, manifest)
        return manifest

    def _describe(self, writer: dataset.Writer) -> Manifest:
        options, dropped = self._options, self._dropped()
        manifest: Manifest = {
            "format": dataset.FORMAT_VERSION,
            "name": options.name,
            "count": writer.count,
            "origin": writer.origin,
            "bounds": writer.bounds,
            "crs": crs.WEB_MERCATOR if options.mercator else self._crs,
            "dropped": sum(dropped.values()),
            "dropped_reasons": dropped,
            "credit": options.credit,
            "licence": options.licence,
            "arrays": sorted(self._arrays),
            "columns": self._source.columns,
            "notes": self._source.notes + self._cleaner.notes() + self._range_notes(writer.bulk),
        }
        if 0 < writer.strays < writer.count:
            manifest |= {"bulk": writer.bulk, "strays": writer.strays}
            manifest["notes"].append(
                f"strays far from all other features: {writer.strays:,}. They clamp to the edge "
                f"tiles of a grid over {' '.join(f'{edge:.10g}' for edge in writer.bulk)}"
            )
        if dataset.HEIGHTS in self._arrays:
            manifest["heights"] = {"column": self._source.height, "missing": writer.without_height}
        if options.sample:
            manifest["sample"] = {"of": self._usable, "seed": options.seed}
        return manifest


def import_source(
    opened: AbstractContextManager[Source], label: str, target: Path, options: Options
) -> Manifest:
    """Write the new dataset folder `target`. Messages name the source as `label`."""
    with staged(target) as folder:
        with writing(target):
            spool = Spool(folder)
        try:
            with closing(spool):
                with opened as source:
                    attempt = _Import(source, options, folder, target)
                    attempt.read(spool)
                with writing(target):
                    return attempt.write(spool)
        except UsageError as error:
            raise UsageError(f"{label}: {error}") from error


def with_name(path: Path, options: Options) -> Options:
    """The options, with the dataset named after its file unless it has a name."""
    stem = path.stem
    if path.is_dir():
        stem = (path if stem.strip(".") else path.resolve()).name.removesuffix(".parquet")
    return replace(options, name=options.name or stem.removesuffix(".copc").removesuffix(".shp"))


def import_file(path: Path, target: Path, options: Options) -> Manifest:
    opened = formats.open_source(formats.format_of(path), path, options)
    try:
        return import_source(opened, str(path), target, with_name(path, options))
    except WrongGuessError as error:
        return import_file(path, target, replace(options, **error.settled))
