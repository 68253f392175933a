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
    cloud.z, cloud.classification = np.array([1.5, -20]), [2, 9]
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


@pytest.mark.parametrize(("shapes", "rows"), [(3, 2), (2, 3)])
def test_a_table_of_another_length_loses_no_shape(tmp_path, shapes, rows):
    path = write_layer(tmp_path / "a.shp", SHAPES[:shapes])
    write_layer(tmp_path / "b.shp", SHAPES[:rows]).with_suffix(".dbf").replace(tmp_path / "a.dbf")
    for file in (path, zip_up(tmp_path / "c.zip", list(tmp_path.glob("a.*")), "in/")):
        data = imported(file)
        assert (data.boxes.tolist(), data.crs) == (BOXES[:shapes], "EPSG:32618")
        assert f"{shapes} shapes, but its .dbf has {rows} rows" in refusal(file, attribute="kind")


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


@pytest.mark.parametrize(
    ("columns", "heights"),
    [
        ({"geom": shapely.to_wkb(shapely.points([[1, 2, 9], [3, 4, 8]]))}, [9, 8]),
        ({"geom": [struct.pack("<BI4d", 1, 3001, 1, 2, 9, 7)]}, [9]),
        ({"geom": [struct.pack("<BI3d", 1, 2001, 1, 2, 7)]}, None),
        ({"geom": [{"x": 1.0, "y": 2.0, "z": 9.0}]}, [9]),
        ({"geom": pa.array([[1, 2, 9]], pa.list_(pa.field("xyz", pa.float64()), 3))}, [9]),
        ({"geom": pa.array([[1, 2, 7]], pa.list_(pa.field("xym", pa.float64()), 3))}, None),
        ({"x": [1], "y": [2], "Z": [9]}, [9]),
        ({"x": [1], "y": [2], "height": [[9]]}, None),
    ],
)
def test_heights_in_parquet(tmp_path, columns, heights):
    pq.write_table(pa.table(columns), tmp_path / "a.parquet", use_compliant_nested_type=False)
    assert imported(tmp_path / "a.parquet").z == heights


class Wkb(pa.ExtensionType):
    """pyarrow writes this as Parquet's own GEOMETRY or GEOGRAPHY."""

    def __init__(self, description):
        self.description = description
        super().__init__(pa.binary(), "geoarrow.wkb")

    def __arrow_ext_serialize__(self):
        return json.dumps(self.description).encode()

    @classmethod
    def __arrow_ext_deserialize__(cls, _storage, text):
        return cls(json.loads(text))


UTM = {"type": "ProjectedCRS", "id": {"authority": "EPSG", "code": 32618}}
BOX_STRUCTS = [dict(zip(["xmin", "ymin", "xmax", "ymax"], box, strict=True)) for box in BOXES]


@pytest.mark.parametrize(
    ("description", "system"),
    [
        ({"crs": "OGC:CRS84"}, "OGC:CRS84"),
        ({"crs": "OGC:CRS84", "edges": "spherical"}, "OGC:CRS84"),
        ({"crs": "EPSG:32618"}, "EPSG:32618"),
        ({"crs": "srid:32618"}, "EPSG:32618"),
        ({"crs": UTM}, "EPSG:32618"),
        ({"crs": "projjson:key"}, "EPSG:32618"),
        ({}, None),
    ],
)
def test_parquet_geometry_types(tmp_path, description, system):
    shapes = pa.ExtensionArray.from_storage(Wkb(description), pa.array(shapely.to_wkb(SHAPES)))
    table = pa.table({"outline": shapes, "bbox": BOX_STRUCTS})
    with pq.ParquetWriter(path := tmp_path / "a.parquet", table.schema, store_schema=False) as file:
        file.write_table(table)
        file.add_key_value_metadata({"key": json.dumps(UTM)})
    for columns in ((), ("bbox",)):
        data = imported(path, columns=columns)
        assert (data.boxes.tolist(), data.crs) == (BOXES, system)
    assert bool(imported(path).notes) == ("edges" in description)


def test_a_covering_has_the_system_of_its_geometry(tmp_path):
    column = {"crs": UTM, "covering": {"bbox": {"xmin": ["extent", "xmin"]}}}
    geo = {"primary_column": "g", "columns": {"g": column}}
    path = write_parquet(tmp_path / "a.parquet", geo, g=shapely.to_wkb(SHAPES), extent=BOX_STRUCTS)
    assert imported(path, columns=("extent",)).crs == "EPSG:32618"


def test_a_folder_of_parts(tmp_path):
    folder = tmp_path / "places.parquet"
    names = [
        "kind=a%20b/part-2.parquet",
        "kind=a%20b/part-10",
        "kind=__HIVE_DEFAULT_PARTITION__/0.pq",
    ]
    for x, name in enumerate([*names, "_temporary/0.parquet", ".0.parquet"]):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_parquet(folder / name, y=[0], x=[x])
    write(folder / "_SUCCESS", "")
    write(folder / "README.md", "Places")
    data = imported(folder, attribute="kind")
    assert (data.name, data.points[:, 0].tolist(), data.attrs) == ("places", [2, 0, 1], [0, 1, 1])
    assert data.attribute["bits"] == ["a b"]

    geo = {"primary_column": "g", "columns": {"g": {"crs": UTM}}}
    write_parquet(folder / "z.parquet", geo, g=shapely.to_wkb(SHAPES))
    assert "z.parquet: its coordinate system is 'EPSG:32618'" in refusal(folder)
    write(folder / "z.parquet", "")
    assert "z.parquet: cannot be read" in refusal(folder)
    (folder / "_delta_log").mkdir()
    assert "Delta" in refusal(folder)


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
    assert imported(path).z == [1.5, -20]
    assert imported(path, attribute="Classification").attrs == [2, 9]


@pytest.mark.parametrize(("name", "point_format"), [("a.las", 0), ("a.laz", 3), ("a.laz", 6)])
def test_withheld_points_are_dropped(tmp_path, name, point_format):
    cloud = laspy.create(point_format=point_format, file_version="1.4")
    ids = np.arange(100)
    cloud.x, cloud.y, cloud.z, cloud.intensity = ids, ids, ids, ids
    cloud.withheld = ids % 5 >= 3
    cloud.write(tmp_path / name)
    kept = ids[ids % 5 < 3].tolist()
    data = imported(tmp_path / name)
    assert (data.points[:, 0].tolist(), data.z) == (kept, kept)
    assert (data.dropped, data.dropped_reasons) == (40, {"withheld": 40})
    assert imported(tmp_path / name, attribute="intensity").attrs == kept


@pytest.mark.parametrize("keys", [{3072: 32767, 2048: 4269}, {1024: 1, 2048: 4326}, {3072: 32767}])
def test_a_user_defined_projection_is_never_degrees(tmp_path, keys):
    cloud = laspy.create(point_format=0, file_version="1.2")
    cloud.x, cloud.y = np.array([[10.0, 20], [30, 40]])
    entries = [word for key, value in keys.items() for word in (key, 0, 1, value)]
    record = np.array([1, 1, 0, len(keys), *entries], "<u2").tobytes()
    cloud.vlrs.append(laspy.VLR("LASF_Projection", 34735, record_data=record))
    cloud.write(path := tmp_path / "a.las")
    assert imported(path).crs is None
    assert "--crs" in refusal(path, mercator=True)
    assert imported(path, mercator=True, crs="EPSG:32618").crs == "EPSG:3857"


def test_metres_do_not_keep_a_label_of_degrees(tmp_path):
    data = imported(write(tmp_path / "a.json", '{"type": "Point", "coordinates": [5e5, 4e6]}'))
    assert data.crs is None
    assert "--crs" in data.notes[0]


@pytest.mark.parametrize("ending", [".gpkg", ".shp", ".geojson", ".fgb"])
def test_heights_in_gis_formats(tmp_path, ending):
    path, points = tmp_path / f"a{ending}", shapely.to_wkb(shapely.points([[1, 2, 3], [4, 5, 6]]))
    pyogrio.raw.write(str(path), points, [], [], geometry_type="Point Z", crs="EPSG:4326")
    assert sorted(imported(path).z) == [3, 6]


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
    assert (data.points.tolist(), data.attrs, data.z) == ([[1, 2], [3, 4]], [7, 8], [7, 8])
    named = np.array([(2, 1, "a")], [("lat", "f4"), ("lon", "f8"), ("kind", "U1")])
    data = imported(saved(named), attribute="kind")
    assert (data.points.tolist(), data.attrs) == ([[1, 2]], [1])
    assert "is not a box" in refusal(saved([[10, 20, 1, 0.5]]))
    assert "shape is (3,)" in refusal(saved([1, 2, 3]))
    assert "--columns" in refusal(saved(np.zeros((2, 9))))
    assert "cannot be read" in refusal(saved(np.array([[1, None]])))
    assert "complex" in refusal(saved([[1j, 2]]))
