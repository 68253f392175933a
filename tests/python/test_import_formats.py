"""The binary and GIS formats, on files written here."""

import http.server
import json
import struct
import threading
import zipfile

import laspy
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio.raw
import pytest
import shapely

from import_helpers import ROOT, command, imported, refusal, write

SHAPES = shapely.box([0, 10, -4], [0, 20, -6], [2, 14, -2], [4, 22, -2])
BOXES = [[0, 0, 2, 4], [10, 20, 14, 22], [-4, -6, -2, -2]]
XY = pa.struct([("x", pa.float64()), ("y", pa.float64())])


def write_layer(path, shapes=SHAPES, **settings):
    kinds = np.array(["a", "b", "b"][: len(shapes)], object)
    pyogrio.raw.write(
        str(path),
        shapely.to_wkb(shapes),
        [kinds],
        ["kind"],
        geometry_type="Polygon",
        crs="EPSG:32618",
        **settings,
    )
    return path


def write_parquet(path, geo=None, **columns):
    table = pa.table(columns)
    pq.write_table(table.replace_schema_metadata(geo and {"geo": json.dumps(geo)}), path)
    return path


def write_cloud(path, version="1.4", point_format=6):
    cloud = laspy.create(point_format=point_format, file_version=version)
    cloud.header.offsets = [500000, 4000000, 0]
    cloud.x, cloud.y = np.array([[500000.25, 500010.5], [4000000.75, 4000020]])
    cloud.classification = [2, 9]
    cloud.write(path)
    return path


def zip_up(path, files, folder=""):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.write(file, folder + file.name)
            archive.writestr(f"__MACOSX/._{file.name}", b"")
    return path


@pytest.mark.parametrize("name", ["a", "Köln! #1;2"])
@pytest.mark.parametrize("ending", [".gpkg", ".shp", ".geojson", ".fgb"])
def test_gis_formats(tmp_path, ending, name):
    write_layer(tmp_path / f"plain{ending}")
    for file in list(tmp_path.iterdir()):
        file.rename(file.with_stem(name))
    data = imported(tmp_path / f"{name}{ending}", attribute="KIND")
    # FlatGeobuf stores features in the order of its index.
    assert sorted(zip(data.boxes.tolist(), data.attrs, strict=True)) == sorted(
        zip(BOXES, [2, 1, 1], strict=True)
    )
    assert (data.crs, data.name) == ("EPSG:32618", name)


def test_layers_are_chosen_not_guessed(tmp_path):
    path = write_layer(tmp_path / "a.gpkg", layer="roads")
    write_layer(path, SHAPES[:1], layer="rivers")
    assert "'roads', 'rivers'; choose one with --layer" in refusal(path)
    assert "did you mean 'rivers'" in refusal(path, layer="river")
    assert imported(path, layer="Rivers").boxes.tolist() == BOXES[:1]


def test_zipped_shapefiles(tmp_path):
    write_layer(tmp_path / "roads.shp")
    one = zip_up(tmp_path / "one.zip", list(tmp_path.glob("roads.*")), "some folder/")
    assert imported(one).boxes.tolist() == BOXES
    write_layer(tmp_path / "rivers.shp", SHAPES[:1])
    two = zip_up(tmp_path / "two.zip", list(tmp_path.glob("r*")))
    assert "--layer" in refusal(two)
    assert imported(two, layer="rivers").count == 1


@pytest.mark.parametrize("ending", [".shp", ".shx", ".dbf"])
def test_a_short_shapefile_is_refused(tmp_path, ending):
    path = write_layer(tmp_path / "a.shp")
    part = path.with_suffix(ending)
    write(part, part.read_bytes()[:-8])
    zipped = zip_up(tmp_path / "b.zip", list(tmp_path.glob("a.*")))
    for file in (path, zipped):
        assert f"{ending} file is damaged or cut short" in refusal(file)


def test_deleted_shapefile_records_are_not_damage(tmp_path):
    path = write_layer(tmp_path / "a.shp")
    table = bytearray(path.with_suffix(".dbf").read_bytes())
    table[struct.unpack_from("<H", table, 8)[0]] = ord("*")
    path.with_suffix(".dbf").write_bytes(table)
    assert imported(path).boxes.tolist() == BOXES[1:]


def test_a_file_cannot_make_the_import_fetch_a_url(tmp_path):
    requests = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        link = {"href": f"http://127.0.0.1:{server.server_port}/crs", "type": "proj4"}
        point = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [1, 2]}}
        crs = {"type": "link", "properties": link}
        text = json.dumps({"type": "FeatureCollection", "crs": crs, "features": [point]})
        path = write(tmp_path / "a.geojson", text)
        done = command("import", path, "-o", tmp_path / "out", env={"no_proxy": "127.0.0.1"})
        server.shutdown()
    assert (done.code, requests) == (0, [])


@pytest.mark.parametrize("ending", [".parquet", ".laz", ".las", ".npy", ".fgb", ".gpkg", ".zip"])
@pytest.mark.parametrize("content", [b"", b"lon,lat\n1,2\n" * 40], ids=["empty", "text"])
def test_a_file_of_another_kind_is_refused(tmp_path, ending, content):
    assert "cannot be read" in refusal(write(tmp_path / f"a{ending}", content))


@pytest.mark.parametrize(
    "column",
    [
        shapely.to_wkb(shapely.points([[1, 2], [3, 4]])),
        shapely.to_wkb(shapely.points([[1, 2], [3, 4]]), byte_order=0),
        shapely.to_wkb(shapely.points([[1, 2, 9], [3, 4, 9]]), flavor="iso"),
        shapely.to_wkb(shapely.set_srid(shapely.points([[1, 2], [3, 4]]), 4326), include_srid=True),
        pa.array(shapely.to_wkb(shapely.points([[1, 2], [3, 4]])), pa.large_binary()),
        ["POINT (1 2)", "POINT (3 4)"],
        pa.array([(1, 2), (3, 4)], XY),
        pa.array([[1, 2, 9], [3, 4, 9]], pa.list_(pa.float32(), 3)),
    ],
)
def test_parquet_point_encodings(tmp_path, column):
    data = imported(write_parquet(tmp_path / "a.parquet", geometry=column))
    assert data.points.tolist() == [[1, 2], [3, 4]]
    assert data.boxes is None


def test_native_polygons_with_gaps(tmp_path):
    shapes = [[[(0, 0), (2, 4)], [(1, 1)]], None, [], [[]], [[(np.nan, 1), (1, 1)]], [[(5, 6)]]]
    geo = {"primary_column": "shape", "columns": {"shape": {"encoding": "polygon"}}}
    column = pa.array(shapes, pa.list_(pa.list_(XY)))
    data = imported(write_parquet(tmp_path / "a.parquet", geo, shape=column, x=[0] * 6, y=[0] * 6))
    assert data.boxes.tolist() == [[0, 0, 2, 4], [5, 6, 5, 6]]
    assert data.dropped_reasons == {"empty or null": 3, "non-finite": 1}
    assert data.crs == "OGC:CRS84"


def test_a_null_native_point_is_not_the_origin(tmp_path):
    column = pa.array([None, (3, 4)], XY)
    data = imported(write_parquet(tmp_path / "a.parquet", geometry=column))
    assert (data.points.tolist(), data.dropped) == ([[3, 4]], 1)


def test_plain_parquet(tmp_path):
    path = write_parquet(
        tmp_path / "a.parquet",
        Lat=pa.array([2, None, 4], pa.int32()),
        Lng=pa.array([1, 5, 3], pa.float32()),
        kind=pa.array(["a", "b", None]).dictionary_encode(),
        tags=[[1], [2], [3]],
    )
    data = imported(path, attribute="kind")
    assert (data.points.tolist(), data.attrs, data.dropped) == ([[1, 2], [3, 4]], [1, 0], 1)
    assert "not numbers or text" in refusal(path, attribute="tags")
    assert "not WKB" in refusal(path, columns=("Lat",))
    assert "--layer does not apply" in refusal(path, layer="a")


@pytest.mark.parametrize("order", "<>")
def test_rings_that_geos_rejects_still_have_a_box(tmp_path, order):
    def head(kind, *counts):
        return struct.pack(f"{order}BI{len(counts)}I", order == "<", kind, *counts)

    unclosed = head(3, 1, 3) + struct.pack(order + "6d", 0, 0, 2, 0, 2, 4)
    one_vertex = head(1003, 1, 1) + struct.pack(order + "3d", 5, 6, 99)
    parts = head(7, 2) + head(2, 1) + struct.pack(order + "2d", -1, -1) + unclosed
    path = write_parquet(tmp_path / "a.parquet", geometry=[unclosed, one_vertex, parts])
    assert imported(path).boxes.tolist() == [[0, 0, 2, 4], [5, 6, 5, 6], [-1, -1, 2, 4]]
    assert "not a geometry" in refusal(write_parquet(path, geometry=[unclosed[:-3]]))


@pytest.mark.parametrize(
    ("name", "version", "point_format"),
    [("a.las", "1.2", 0), ("a.LAZ", "1.2", 3), ("a.laz", "1.4", 6)],
)
def test_point_clouds(tmp_path, name, version, point_format):
    path = write_cloud(tmp_path / name, version, point_format)
    assert imported(path).points.tolist() == [[500000.25, 4000000.75], [500010.5, 4000020]]
    assert imported(path, attribute="Classification").attrs == [2, 9]


def test_copc():
    # Written with copclib: a root node of (60 + i, 60 + i / 2), and a child of (1 + i, 1 + i / 2).
    data = imported(ROOT / "tests/python/import_fixtures/two_nodes.copc.laz")
    expected = [[at + i, at + i / 2] for at, count in ((60, 30), (1, 20)) for i in range(count)]
    assert (data.name, data.points.tolist()) == ("two_nodes", expected)


def test_a_flatgeobuf_cut_in_its_header_is_refused(tmp_path):
    path = write_layer(tmp_path / "a.fgb")
    assert "no layer" in refusal(write(path, path.read_bytes()[:40]))


def test_a_point_cloud_cut_between_points_is_refused(tmp_path):
    path = write_cloud(tmp_path / "a.las", "1.2", 0)
    assert "ends after 1 of the 2" in refusal(write(path, path.read_bytes()[:-20]))


def test_too_many_features_are_refused_before_any_is_read(tmp_path):
    path = write_cloud(tmp_path / "a.las", "1.2", 0)
    content = bytearray(path.read_bytes())
    struct.pack_into("<I", content, 107, 2**30 + 1)
    assert "at most 1,073,741,824" in refusal(write(path, bytes(content)))


def test_numpy_arrays(tmp_path):
    def saved(array):
        np.save(tmp_path / "a.npy", array)
        return tmp_path / "a.npy"

    assert imported(saved(np.asfortranarray(BOXES, ">f4"))).boxes.tolist() == BOXES
    data = imported(saved([[1, 2, 7], [3, 4, 8]]), attribute="2")
    assert (data.points.tolist(), data.attrs) == ([[1, 2], [3, 4]], [7, 8])
    named = np.array([(2, 1, "a")], [("lat", "f4"), ("lon", "f8"), ("kind", "U1")])
    data = imported(saved(named), attribute="kind")
    assert (data.points.tolist(), data.attrs) == ([[1, 2]], [1])
    assert "is not a box" in refusal(saved([[10, 20, 1, 0.5]]))
    assert "shape is (3,)" in refusal(saved([1, 2, 3]))
    assert "--columns" in refusal(saved(np.zeros((2, 9))))
    assert "cannot be read" in refusal(saved(np.array([[1, None]])))
    assert "complex" in refusal(saved([[1j, 2]]))
