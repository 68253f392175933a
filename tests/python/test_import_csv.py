"""CSV as people save it gives the clean file's result, or a message that names the cause."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from import_helpers import imported, refusal, write
from tilesweep.importer import numerals

CLEAN = "name,lon,lat,size\nKöln,6.5,50.25,3\nLima,-77,-12.125,2000\nSuva,178.75,-18,0\n"
POINTS = [[6.5, 50.25], [-77, -12.125], [178.75, -18]]
ROWS = [line.split(",") for line in CLEAN.splitlines()]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": "".join(
        ",".join(f'"{text.replace(".", ",")}"' for text in row) + "\n" for row in ROWS
    ),
    "pipes": CLEAN.replace(",", "|"),
    "aligned by spaces": "# " + CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "byte-order mark": "\ufeff" + CLEAN,
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "capitals": CLEAN.replace("lon,lat,size", " LONGITUDE ,Latitude (deg),Size"),
    "prefixed names": CLEAN.replace("lon,lat", "stop_lon,decimalLatitude"),
    "title": "Cities; a survey, 2024\n\n" + CLEAN,
    "title that names the columns": "Cities by longitude, latitude\nSecond line\n" + CLEAN,
    "padded title": "Städte;;;\n;;;\n" + EUROPEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "comments": CLEAN.replace("\n", "\n# checked\n"),
    "name that starts with a hash": CLEAN.replace("Suva,178.75,-18,0", "#1,178.75,-18"),
    "repeated header": CLEAN.replace("Suva", "name,lon,lat,size\nSuva"),
    "line break in a name": CLEAN.replace("Lima", '"Lima,\n""Peru"""'),
    "typographic signs": CLEAN.replace("-", "\N{MINUS SIGN}").replace("6.5", "6.5°"),
    "grouped attribute": EUROPEAN.replace("2000", "2.000"),
    "totals": CLEAN + "Total,108.25,20.125,2003\n",
    "averages": CLEAN + "Average,36.08,6.71,667.67\n",
    "totals sorted to the top": CLEAN.replace("Köln", "Total,108.25,20.125,2003\nKöln"),
    "totals and averages": CLEAN + "Total,108.25,20.125,2003\nAverage,36.08,6.71,667.67\n",
    "lists in cells": EUROPEAN.replace("\n", ";a|b|c|d|e|f|g|h\n"),
    "latitude first": "".join(f"{r[2]},{r[3]},{r[1]}\n" for r in ROWS),
}


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms(tmp_path, form):
    data = imported(write(tmp_path / "a.csv", SAVED[form]), attribute="size")
    assert (data.points.tolist(), data.attrs, data.dropped) == (POINTS, [3, 2000, 0], 0)
    assert data.bounds == [-77, -18, 178.75, 50.25]
    assert data.boxes is None


@pytest.mark.parametrize(
    ("text", "options", "points"),
    [
        ("x;y\n635.589,5;4.848.886\n", {}, [[635589.5, 4848886]]),
        ('x,y\n"635,589.5","848,886"\n', {}, [[635589.5, 848886]]),
        ("x;y\n635 589,5;1'000\n", {}, [[635589.5, 1000]]),
        ("x;y\n1.250;2.500\n", {"decimal": ","}, [[1250, 2500]]),
        ("x;y\n1.250;2.500\n", {"decimal": "."}, [[1.25, 2.5]]),
        ("lon;lat\n1.250;2.500\n", {}, [[1.25, 2.5]]),
        ("x;y\n" + "1;2\n" * 20000 + "1,5;2\n", {}, [[1, 2]] * 20000 + [[1.5, 2]]),
        ("1,2\n3,4\n", {"columns": ("1", "0")}, [[2, 1], [4, 3]]),
        ("a b\n1 2\n", {"columns": ("0", "1")}, [[1, 2]]),
        ("a,b,x,y\n1,2,3,4\n", {"columns": ("A", "b")}, [[1, 2]]),
        ("brand,x,y\nShell,1,2\nTotal,5,6\n", {}, [[1, 2], [5, 6]]),
        ("n,x,y\na,1,2\nTotal,2.0078125,3\nb,3,4\n", {}, [[1, 2], [2.0078125, 3], [3, 4]]),
        ("x;y\n" + "1.250;2\n" * 20000 + "1.5;2\n", {}, [[1.25, 2]] * 20000 + [[1.5, 2]]),
        ("NA,a|b|c\nSRID=4326;POINT(1 2),a|b|c\n", {"columns": ("0",)}, [[1, 2]]),
        ('By lon, lat\n"1,5","2","x"\n', {"columns": ("0", "1")}, [[1.5, 2]]),
        ("Lat (deg, N)|id|Lon (deg, E)\n# note\n2|a|1\n4|b|3\n", {}, [[1, 2], [3, 4]]),
        ("geom\nNA\nSRID=4326;POINT(1 2)\nSRID=4326;POINT(3 4)\n", {}, [[1, 2], [3, 4]]),
        ("id;WKT\n1;POINT (1 2)\n", {}, [[1, 2]]),
        ("geom\nSRID=4326;POINT Z (1 2 3)\n", {}, [[1, 2]]),
        ("geom\n0101000000000000000000F03F0000000000000040\n", {}, [[1, 2]]),
        ('wkt\n"LINESTRING (' + "0 0, " * 40000 + '2 4)"\n', {}, [[1, 2]]),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_numbers_and_columns(tmp_path, text, options, points):
    assert imported(write(tmp_path / "a.csv", text), **options).points.tolist() == points


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("lon,lat\n", "no features"),
        ("1,2\n3,4\n", "no header"),
        ("a,b\n1,2\n", "no coordinate or geometry columns among 'a', 'b'"),
        ("from_lon,from_lat,to_lon,to_lat\n1,2,3,4\n", "several columns"),
        ("x,y,x\n1,2,3\n", "several columns"),
        ("x,y\n1,2\n\n3,about 4\n", "line 4: 'about 4' in column 'y' is not a number"),
        ("x,y\n1_0,2\n", "line 2: '1_0'"),
        ("x,y\n1,5,2,5\n", "line 2 has 4 fields but the header has 2"),
        ('n,x,y\na,1,2\n"b,3,4\nc,5,6\n', "line 3 has a stray or unclosed quote"),
        ("x;y\n1.250;2.500\n", "--decimal"),
        ('x,y\n"635,589","848,886"\n', "--decimal"),
        ("x;y\n1,5;2.5\n", "line 2: '2.5' in column 'y' is not a number with the decimal mark"),
        ("lon;lat\n1,5;2,5\n12.345;1\n", "line 3: '12.345'"),
        ("wkt\nPOINT (1 2)\nPOINT (1\n", "'POINT (1' is not a geometry"),
        ('wkt\n"CIRCULARSTRING (0 0, 1 1, 2 0)"\n', "curved"),
        ("x,y\n\x1b[2J,1\n", "'\\x1b[2J'"),
        (b"PK\x03\x04\x14\x00\x06\x00", "not a text file"),
    ],
)
def test_refusals(tmp_path, text, cause):
    assert cause in refusal(write(tmp_path / "a.csv", text))


def test_missing_values_are_counted(tmp_path):
    text = "id,x,y\n1,1,2\n2,,\n3,NA,null\n4,inf,2\n5,3,nan\n6,3,4\n"
    data = imported(write(tmp_path / "a.csv", text), attribute="id")
    assert (data.points.tolist(), data.attrs, data.dropped) == ([[1, 2], [3, 4]], [1, 6], 4)
    assert data.dropped_reasons == {"empty or null": 2, "non-finite": 2}


@settings(derandomize=True, database=None, deadline=None, max_examples=100)
@given(st.floats(-1e12, 1e12), st.sampled_from([".,", ". ", ".'", ",.", ",\xa0"]))
def test_grouped_numbers_keep_their_value(number, marks):
    text = f"{number:,.4f}".translate(str.maketrans(".,", marks))
    assert numerals.parse(text, marks[0]) == float(f"{number:.4f}")
    assert numerals.proven_mark([text]) == marks[0]


def test_a_numbered_header_is_not_taken_for_a_point(tmp_path):
    path = write(tmp_path / "a.csv", "0,1\n5.5,6.5\n")
    assert "line 1 could be data" in refusal(path, columns=("0", "1"))


@pytest.mark.parametrize(
    "point", ["SRID=3857;POINT(1 2)", "0101000020110F0000000000000000F03F0000000000000040"]
)
def test_the_srid_of_the_geometries_is_the_coordinate_system(tmp_path, point):
    data = imported(write(tmp_path / "a.csv", f"geom\nNA\n{point}\n"), mercator=True)
    assert data.points.tolist() == [[1, 2]]
    assert imported(tmp_path / "a.csv").crs == "EPSG:3857"


def test_several_srids_need_a_word_from_the_user(tmp_path):
    path = write(tmp_path / "a.csv", "geom\nSRID=4326;POINT(1 2)\nSRID=4269;POINT(3 4)\n")
    assert "SRIDs 4269 and 4326" in refusal(path)
    assert imported(path, crs="EPSG:4326").count == 2
