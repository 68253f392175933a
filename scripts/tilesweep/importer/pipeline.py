"""Streams a source of features into a dataset folder."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

import numpy as np

from tilesweep.errors import UsageError
from tilesweep.importer import crs, dataset, formats, names
from tilesweep.importer.attributes import DEFAULT_CLASS_MASK, Encoder
from tilesweep.importer.dataset import Manifest
from tilesweep.importer.features import Cleaner
from tilesweep.importer.model import Features, Options, Source
from tilesweep.importer.progress import progress
from tilesweep.importer.staging import staged


def describe_drops(reasons: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())


def _cleaned(
    source: Source, cleaner: Cleaner, advance: Callable[[int], object]
) -> Iterator[Features]:
    for vertices, values in source.batches:
        yield cleaner.clean(vertices, values)
        advance(len(vertices))
    if source.total_is_exact and cleaner.read < (source.total or 0):
        raise UsageError(
            f"it ends after {cleaner.read:,} of the {source.total:,} features that it declares"
        )


def _write_arrays(
    source: Source, cleaner: Cleaner, encoder: Encoder | None, options: Options, folder: Path
) -> dataset.Writer:
    dataset.check_count(min(source.total or 0, options.sample or source.total or 0))
    with progress(source.total) as advance, dataset.Writer(folder) as writer:
        batches = _cleaned(source, cleaner, advance)
        if options.sample:
            from tilesweep.importer.sampling import sample

            batches = sample(batches, options.sample, options.seed, folder)
        for features in batches:
            writer.append(features)
            if encoder and features.codes is not None:
                encoder.count(features.codes)
    if not writer.count:
        why = f"dropped {describe_drops(cleaner.dropped)}" if cleaner.read else "it has no features"
        raise UsageError(f"no usable geometry: {why}")
    return writer


def _range_notes(source: Source, options: Options, bounds: list[float]) -> list[str]:
    corners = np.reshape(bounds, (2, 2))
    if options.crs or options.mercator or not crs.off_globe(corners[:, 0], corners[:, 1]).any():
        return []
    if names.are_degrees(source.columns) or source.crs in crs.LON_LAT:
        return ["the bounds are not those of longitude and latitude; are x and y swapped?"]
    return []


def _fill(opened: AbstractContextManager[Source], options: Options, folder: Path) -> Manifest:
    encoder = Encoder(options.attribute, options.attribute_as) if options.attribute else None
    with opened as source:
        source_crs = options.crs or source.crs
        cleaner = Cleaner(source_crs, options, encoder)
        writer = _write_arrays(source, cleaner, encoder, options, folder)
    manifest: Manifest = {
        "format": dataset.FORMAT_VERSION,
        "name": options.name,
        "count": writer.count,
        "origin": writer.origin,
        "bounds": writer.bounds,
        "crs": crs.WEB_MERCATOR if options.mercator else source_crs,
        "dropped": cleaner.dropped.total(),
        "dropped_reasons": dict(sorted(cleaner.dropped.items())),
        "credit": options.credit,
        "licence": options.licence,
        "arrays": writer.arrays,
        "columns": source.columns,
        "notes": source.notes + cleaner.notes() + _range_notes(source, options, writer.bounds),
    }
    if options.sample:
        manifest["sample"] = {"of": cleaner.read - manifest["dropped"], "seed": options.seed}
    if encoder:
        manifest["attribute"] = encoder.finish()
        passing = dataset.map_attributes(folder, encoder.words, DEFAULT_CLASS_MASK)
        manifest["attribute"]["pass_default_mask"] = passing
    return manifest


def import_source(
    opened: AbstractContextManager[Source], label: str, target: Path, options: Options
) -> Manifest:
    """Write the new dataset folder `target`. Messages name the source as `label`."""
    with staged(target) as folder:
        try:
            manifest = _fill(opened, options, folder)
        except UsageError as error:
            raise UsageError(f"{label}: {error}") from error
        dataset.write_manifest(folder, manifest)
    return manifest


def with_name(path: Path, options: Options) -> Options:
    """The options, with the dataset named after its file unless it has a name."""
    return replace(
        options, name=options.name or path.stem.removesuffix(".copc").removesuffix(".shp")
    )


def import_file(path: Path, target: Path, options: Options) -> Manifest:
    opened = formats.open_source(formats.format_of(path), path, options)
    return import_source(opened, str(path), target, with_name(path, options))
