"""Level files, materials and placed scenes."""

import numpy as np
import pytest
import trimesh

import limen
from tests.levels import CORNERS, Gltf, one_triangle
from tests.support import EYE, FRAMES, blocks, shared

WALL_OBJ = "o Wall\nv 5 0 -2.5\nv 5 0 2.5\nv 5 3 2.5\nv 5 3 -2.5\nusemtl Fenêtre\nf 1 2 3 4\n"


@pytest.mark.parametrize(
    ("name", "triangles", "low", "high"),
    [
        ("zdm2.glb", 58_772, (-33.88, -11.97, -29.29), (43.32, 23.98, 30.31)),
        ("town_model.gltf", 30_477, (-1024, -4.64, -1024), (1024, 17.76, 1024)),
        ("dungeon.obj", 10_133, (-25.02, 0, -90.04), (49.31, 40.18, 8.89)),
        ("wall-high.glb", 208, (-0.75, 0, -0.35), (0.75, 1.7, 0.35)),
    ],
)
def test_real_levels_read_as_trimesh_reads_them(name, triangles, low, high):
    path = shared(f"data/levels/{name}")
    scene = limen.Scene.load(path)
    assert scene.triangle_count == triangles
    np.testing.assert_allclose(scene.bounds("godot"), [low, high], atol=0.0051)
    peer = trimesh.load_scene(path, skip_materials=True, process=False).to_mesh().triangles
    np.testing.assert_allclose(
        scene.triangles("godot").mean(axis=(0, 1)), peer.mean(axis=(0, 1)), atol=1e-4
    )


@pytest.mark.parametrize(
    ("frame", "lands"),
    list(zip(FRAMES, [(1, -3, 2), (100, 300, 200), (-1, 2, 3), (1, 2, 3)], strict=True)),
)
def test_a_file_lands_where_each_engine_imports_it(load, frame, lands):
    assert tuple(load(b"v 1 2 3\nf 1 1 1").bounds(frame)[0]) == lands


def test_up_and_scale_describe_the_file(load):
    assert tuple(load(b"v 100 200 300\nf 1 1 1", up="Z", scale=0.01).bounds()[0]) == (1, 2, 3)


def test_node_transforms_nest_and_meshes_are_instanced(load):
    gltf = Gltf(scenes=[{"nodes": [3]}, {"nodes": [2]}], scene=1)
    mesh, quarter_turn = gltf.mesh(), [0, 0, 0.5**0.5, 0.5**0.5]
    gltf.node(mesh=mesh, scale=[2, 2, 2])
    gltf.node(mesh=mesh, matrix=[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 7, 1])
    gltf.node(children=[0, 1], translation=[10, 0, 0], rotation=quarter_turn)
    gltf.node(mesh=mesh)
    expected = [[(10, 0, 0), (10, 2, 0), (8, 0, 0)], [(10, 0, 7), (10, 1, 7), (9, 0, 7)]]
    np.testing.assert_allclose(load(gltf.glb()).triangles("godot"), expected, atol=1e-12)


def test_gpu_instances_are_expanded(load):
    gltf = Gltf(extensionsRequired=["EXT_mesh_gpu_instancing"])
    places = np.array([(0, 0, 1), (0, 0, 2)], np.float32)
    gltf.node(
        mesh=gltf.mesh(),
        extensions={
            "EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": gltf.accessor(places)}}
        },
    )
    np.testing.assert_array_equal(
        load(gltf.glb()).triangles("godot"), CORNERS[:3] + places[:, None]
    )


def strip(gltf):
    return gltf.mesh(gltf.accessor(CORNERS), mode=5)


def fan(gltf):
    return gltf.mesh(
        gltf.accessor(CORNERS), mode=6, indices=gltf.accessor(np.array([2, 0, 1, 3], np.uint8))
    )


def interleaved(gltf):
    view = gltf.view(np.hstack([np.full((4, 2), 9, np.float32), CORNERS]), byteStride=20)
    return gltf.mesh(gltf.accessor(CORNERS, bufferView=view, byteOffset=8), mode=5)


def sparse(gltf):
    indices = {"bufferView": gltf.view(np.array([1, 2, 3], np.uint16)), "componentType": 5123}
    changes = {"count": 3, "indices": indices, "values": {"bufferView": gltf.view(CORNERS[1:])}}
    return gltf.mesh(gltf.accessor(CORNERS, bufferView=None, sparse=changes), mode=5)


def quantised(gltf):
    return gltf.mesh(gltf.accessor((CORNERS * 32767).astype(np.int16), normalized=True), mode=5)


@pytest.mark.parametrize("square", [strip, fan, interleaved, sparse, quantised])
@pytest.mark.parametrize("container", [Gltf.glb, Gltf.embedded])
def test_every_way_to_store_a_square_gives_the_square(load, square, container):
    gltf = Gltf(extensionsRequired=["EXT_texture_webp", "KHR_mesh_quantization"], textures=[{}])
    gltf.node(mesh=square(gltf))
    gltf.node(mesh=gltf.mesh(mode=1))
    found = {frozenset(map(tuple, corners)) for corners in load(container(gltf)).triangles("godot")}
    assert found == {frozenset(map(tuple, corners)) for corners in (CORNERS[:3], CORNERS[1:])}


def test_buffers_come_from_the_levels_folder_and_nowhere_else(load, tmp_path):
    gltf = one_triangle()
    (tmp_path / "My Level.bin").write_bytes(gltf.data)
    assert load(gltf.json(uri="my%20level.bin")).triangle_count == 1
    for outside in (
        "../x.bin",
        "a/../../x.bin",
        str(tmp_path / "My Level.bin"),
        "C:\\x.bin",
        "file:x.bin",
    ):
        with pytest.raises(limen.InvalidInput, match="outside its folder"):
            load(gltf.json(uri=outside))
    assert load(gltf.json(uri="../x.bin"), buffers={"../x.bin": gltf.data}).triangle_count == 1
    with pytest.raises(limen.InvalidInput, match=r"level\.glb: cannot read gone\.bin"):
        load(gltf.json(uri="gone.bin"))


def test_a_small_file_that_expands_is_refused_before_it_does(load):
    gltf = one_triangle()
    for child in range(80):
        gltf.node(children=[child, child])
    with pytest.raises(limen.LimitExceeded, match="limit `triangles`"):
        load(gltf.glb())


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (one_triangle(extensionsRequired=["KHR_draco_mesh_compression"]).glb(), "KHR_draco"),
        (one_triangle(extensionsRequired=["EXT_meshopt_compression"]).glb(), "EXT_meshopt"),
        (one_triangle(nodes=[{"children": [0]}]).glb(), "cycle of nodes"),
        (one_triangle(nodes=[{"mesh": 5}]).glb(), "refers to mesh 5"),
        (one_triangle(nodes=[{"mesh": 0, "scale": [1e30] * 3}]).glb(), "must be a finite number"),
        (one_triangle().embedded()[:-9], "cut short"),
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"Kaydara FBX Binary  \0\x1a\0 more", "not glTF, GLB or OBJ"),
        (b"v 0 0 0\nv 1 0 0\nf 1 2 3", "line 3: no vertex 3"),
        (b"v 0 0 0\nf 1 0 1", "line 2: 0 is not a vertex"),
        (b"v 0 0 0\nv 1 nan 0", "line 2: nan is not a finite number"),
        (b"v 0 0 0\nv 1 0", "line 2: a vertex needs 3 coordinates"),
        (b"v 0 0 0\n", "holds no triangles"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_bad_level_is_refused_with_its_cause(load, contents, cause):
    with pytest.raises(limen.InvalidInput, match=cause):
        load(contents)


@pytest.mark.parametrize(
    "saved",
    [
        WALL_OBJ.encode("utf-8-sig"),
        WALL_OBJ.encode("utf-16"),
        WALL_OBJ.encode("utf-16-le"),
        WALL_OBJ.encode("utf-16-be"),
        WALL_OBJ.encode("cp1252"),
        WALL_OBJ.replace("\n", "\r\n").encode(),
        WALL_OBJ.replace("\n", "\r").encode(),
        WALL_OBJ.replace(".", ",").encode(),
        WALL_OBJ.replace(" ", " \t").encode(),
        WALL_OBJ.replace("f 1 2 3 4", "f -4/1/1 -3//2 \\\n -2/3 -1 # done").encode(),
        ("# C:\\levels\\\nmtllib gone.mtl\n" + WALL_OBJ.replace("2.5\n", "2.5 1 0 0\n")).encode(),
    ],
)
def test_an_obj_as_people_save_it_reads_like_a_clean_one(load, saved):
    scene = load(saved)
    np.testing.assert_array_equal(scene.triangles(), load(WALL_OBJ.encode()).triangles())
    assert scene.names == ["Fenêtre", "Wall"]


def test_a_concave_face_keeps_its_doorway(load, engine):
    outline = [(0, -3), (0, -1), (2, -1), (2, 1), (0, 1), (0, 3), (3, 3), (3, -3)]
    wall = load(("".join(f"v 5 {y} {z}\n" for y, z in outline) + "f 1 2 3 4 5 6 7 8").encode())
    points = np.random.default_rng(0).uniform((0, -3, 0), (0, 3, 3), (500, 3))
    in_doorway = (np.abs(points[:, 1]) < 1) & (points[:, 2] < 2)
    assert list(engine.line_of_sight(points, points + np.array([9, 0, 0]), wall)) == list(
        in_doorway
    )


@pytest.mark.parametrize(
    ("materials", "clear"),
    [
        ({"pane": "glass"}, True),
        ({"WIN*": "glass"}, True),
        ({"house": "air"}, True),
        ({"sheet": limen.Material(transparency=0.5)}, True),
        ({"house": "brick", "pane": "glass"}, False),
        ({}, False),
    ],
)
def test_names_in_a_file_choose_materials(load, engine, materials, clear):
    gltf = Gltf(materials=[{"name": "Pane"}])
    gltf.node(
        name="House",
        children=[gltf.node(name="Window.001", mesh=gltf.mesh(name="Sheet", material=0))],
    )
    scene = load(gltf.glb(), materials=materials)
    assert engine.line_of_sight((0.2, -1, 0.2), (0.2, 1, 0.2), scene)[0] == clear


def test_a_name_that_matches_nothing_is_pointed_out(load):
    with pytest.warns(UserWarning, match="nothing is named .'Windw'."):
        load(WALL_OBJ.encode(), materials={"Windw": "glass", "wall": "brick"})


def test_placed_scenes_move_turn_and_scale(engine):
    post = blocks(((1, 2), (-0.5, 0.5), (0, 1)))
    cells = [limen.PlacedScene(post, (100, 0, 0), forward=(0, 1, 0), scale=2), post]
    feet = np.array([(1.5, 0, 0), (100, 3, 0), (100, 1.5, 0), (101.5, 0, 0), (100.9, 3.9, 0)])
    assert list(engine.line_of_sight(feet - EYE, feet + EYE, cells)) == [
        False,
        False,
        True,
        True,
        False,
    ]


def test_the_digest_covers_shape_material_and_frame(engine):
    span = ((0, 1), (0, 1), (0, 1))
    scenes = [blocks(span), blocks(span, material="glass"), blocks(span, span)]
    digests = {*map(engine.load_scene, scenes), limen.Engine("unity").load_scene(scenes[0])}
    assert len(digests) == 4
    assert engine.load_scene(blocks(span)) in digests
