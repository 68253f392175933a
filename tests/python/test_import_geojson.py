"""GeoJSON is imported whole or refused, though GDAL passes over what it does not understand."""

import json
import zipfile

import pytest

from import_helpers import imported, refusal, write

POINT = {"type": "Point", "coordinates": [1, 1]}


def feature(at, properties="{}"):
    geometry = json.dumps({"type": "Point", "coordinates": [at, at]})
    return f'{{"type": "Feature", "properties": {properties}, "geometry": {geometry}}}'


def collection(*members):
    return f'{{"type": "FeatureCollection", "features": [{", ".join(members)}]}}'


def lines(*records):
    return "\n".join(records)


def around(middle):
    return feature(0), middle, feature(2)


@pytest.mark.parametrize(
    "member",
    [
        feature(1).replace("Feature", "feature"),
        json.dumps({"geometry": POINT}),
        json.dumps(POINT),
        collection(feature(1)),
        f"[{feature(1)}]",
        '"Feature"',
    ],
)
def test_a_member_that_is_no_feature_is_named(tmp_path, member):
    path = write(tmp_path / "a.geojson", collection(*around(member)))
    assert 'member 2 of "features"' in refusal(path)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(path, "in/a.geojson")
    assert 'member 2 of "features"' in refusal(tmp_path / "a.zip")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lines(*around(feature(1)[:40])), "line 2 is not one whole JSON value"),
        (lines(*around(feature(1) + feature(1))), "line 2 is not one whole JSON value"),
        (lines(feature(0), feature(1), "", feature(2)[:50]), "line 4 is not one whole JSON value"),
        (lines(*around(json.dumps({"geometry": POINT}))), "line 2 is neither"),
        (lines(*[feature(0)] * 200, collection(feature(1))), "line 201 is neither"),
        (",\n".join(around(feature(1))), "must not be followed by other values"),
    ],
)
def test_a_line_that_is_no_feature_is_named(tmp_path, text, cause):
    assert cause in refusal(write(tmp_path / "a.geojsonl", text))


@pytest.mark.parametrize("wrap", [collection, lines])
@pytest.mark.parametrize(
    "properties",
    [
        b'{"a": NaN, "b": -Infinity}',
        b'{"a": "a raw\ttab, Latin-1 \xe9 and half an emoji \\ud83d"}',
        b'{"type": "Feature", "a": [{}, 2], "b": "\\"]}"}',
    ],
)
def test_properties_play_no_part(tmp_path, wrap, properties):
    text = wrap(*around(feature(1, "@"))).encode().replace(b"@", properties)
    assert imported(write(tmp_path / "a.json", text)).points.tolist() == [[0, 0], [1, 1], [2, 2]]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + collection(*around(feature(1))),
        collection("null", *around(feature(1))),
        collection(*around(feature(1, '{"features": [1, 2]}'))),
        "\r\n\r\n".join(around(feature(1))) + "\r\n",
        lines(*around(json.dumps(POINT))),
        "".join(f"\x1e{json.dumps(json.loads(each), indent=1)}\n" for each in around(feature(1))),
    ],
)
def test_other_layouts_give_the_same_points(tmp_path, text):
    data = imported(write(tmp_path / "a.json", text))
    assert (data.points.tolist(), data.dropped) == ([[0, 0], [1, 1], [2, 2]], 0)


@pytest.mark.parametrize("text", [feature(1), json.dumps(POINT)])
def test_a_lone_feature_or_geometry(tmp_path, text):
    assert imported(write(tmp_path / "a.geojson", text)).points.tolist() == [[1, 1]]


def test_many_bad_lines_give_a_short_message(tmp_path):
    text = lines(*(json.dumps(json.loads(feature(at)), indent=1) for at in range(50)))
    assert len(refusal(write(tmp_path / "a.geojson", text))) < len(str(tmp_path)) + 250
