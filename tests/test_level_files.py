"""What level files say beyond plain triangles, and the formats that the core does not read."""

import json
import sys

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

import limen
from tests.levels import CORNERS, Gltf, one_triangle
from tests.service.harness import call
from tests.support import EYE, shared

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

HIDDEN = {"KHR_node_visibility": {"visible": False}}
PANE = np.array([(5, -9, -20), (5, -9, 20), (5, 20, 0)], np.float32)
TEXTURED = {"baseColorTexture": {"index": 0}}


def blend(alpha, **colour):
    colour["baseColorFactor"] = [1, 1, 1, alpha]
    return {"alphaMode": "BLEND", "pbrMetallicRoughness": colour}


def transmission(factor):
    return {"extensions": {"KHR_materials_transmission": {"transmissionFactor": factor}}}


def pane(*materials):
    gltf = Gltf(materials=materials)
    for index in range(len(materials)):
        gltf.node(mesh=gltf.mesh(gltf.accessor(PANE), material=index))
    return gltf.glb()


def transparency(scene):
    """The share of a person's contrast that comes through."""
    guard, person = limen.Agents(EYE), limen.Entities((10, 0, 0))
    through, free = (limen.Engine().see(guard, person, it, explain=True) for it in (scene, None))
    return through.contrast[0] * through.exposure[0] / free.contrast[0]


@pytest.mark.parametrize(
    ("name", "triangles", "low", "high"),
    [
        ("quad_skin.glb", 2, (-100, 0, -100), (100, 0, 100)),
        ("SimpleMorph/SimpleMorph.gltf", 1, (0, 0, 0), (1, 1.5, 0)),
        ("hidden_node.gltf", 1, (25, 0, -9), (25, 9, 9)),
        ("cube.ply", 12, (0, 0, 0), (1, 1, 1)),
        ("notenoughindices.obj", 1, (-500, 0, 500), (500, 500, 500)),
    ],
)
def test_other_peoples_files_have_their_shapes(name, triangles, low, high):
    scene = limen.Scene.load(shared(f"data/files/{name}"))
    assert scene.triangle_count == triangles
    np.testing.assert_allclose(scene.bounds("godot"), [low, high], atol=1e-3)


@pytest.mark.parametrize(
    ("material", "expected"),
    [
        (blend(0.25), 0.75),
        (blend(0), 0.99),
        (blend(1), 0),
        (blend(0.25) | {"alphaMode": "OPAQUE"}, 0),
        (blend(0.25) | {"alphaMode": "MASK"}, 0.99),
        (transmission(1), 0.9),
        (transmission(0), 0),
        (blend(0.5) | transmission(1), 0.95),
        (
            {
                "alphaMode": "BLEND",
                "extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0.4] * 4}},
            },
            0.6,
        ),
        ({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1]}}, 0),
        ({"alphaMode": None, "pbrMetallicRoughness": None, "extensions": None}, 0),
    ],
)
def test_a_material_is_as_clear_as_its_file_says(load, material, expected):
    assert transparency(load(pane(material))) == pytest.approx(expected, abs=1e-3)


def test_a_rule_beats_the_file_and_sound_meets_the_default_material(load, engine):
    window = pane(blend(0.1) | {"name": "Window"})
    assert transparency(load(window, materials={"window": "brick"})) == 0
    assert transparency(load(pane(blend(0.9)), material="glass")) == pytest.approx(0.9, abs=1e-3)
    ears, voice = limen.Agents(EYE), limen.Sounds((10, 0, 1.65), 90)
    levels = [
        engine.hear(ears, voice, load(it, material="wood")).level for it in (window, pane({}))
    ]
    assert levels[0] == pytest.approx(levels[1], abs=0.01)


def test_cut_out_materials_are_solid_and_named_until_each_has_a_rule(load):
    cut = [{"alphaMode": "MASK", "name": name} for name in ("Fence", "Leaves", None)]
    with pytest.warns(UserWarning, match=r'glb: .*\["Fence", "Leaves", "material 2"\] are cut out'):
        assert transparency(load(pane(*cut))) == 0
    with pytest.warns(UserWarning, match=r'\["Leaves"\] are cut out'):
        load(pane(*cut[:2]), materials={"fence": "glass"})
    load(pane(*cut[:2]), materials={"fence": "glass", "leaves": "air"})
    with pytest.warns(UserWarning, match="and 80 more are cut out"):
        load(pane(*({"alphaMode": "MASK"} for _ in range(100))))


def test_a_material_that_blends_by_a_texture_is_seen_through_with_a_warning(load):
    with pytest.warns(UserWarning, match=r'\["Grime"\] blend by a texture'):
        scene = load(pane(blend(1, **TEXTURED) | {"name": "Grime"}))
    assert transparency(scene) == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "materials", "is_clear"),
    [
        ("Glass.001", {"glass": "glass"}, True),
        ("Glass.1024", {"glass": "glass", "*": "brick"}, True),
        ("Old glass.002", {"*glass": "glass"}, True),
        ("Glass.001", {"glass.001": "brick", "*": "glass"}, False),
    ],
)
def test_a_rule_matches_numbered_copies(load, name, materials, is_clear):
    assert (transparency(load(pane({"name": name}), materials=materials)) > 0) == is_clear


@pytest.mark.parametrize("name", ["Glass.frame", "Glass.1", "Glass001"])
def test_other_endings_are_not_copies(load, name):
    with pytest.warns(UserWarning, match="nothing is named"):
        load(pane({"name": name}), materials={"glass": "glass"})


def test_a_rule_for_one_copy_beats_an_earlier_rule_for_all(load):
    gltf = Gltf(materials=[{"name": "Glass"}, {"name": "Glass.001"}])
    gltf.node(mesh=gltf.mesh(gltf.accessor(PANE), material=1))
    assert transparency(load(gltf.glb(), materials={"glass": "glass", "glass.001": "brick"})) == 0


def test_a_hidden_node_hides_all_below_it_and_costs_nothing(load):
    gltf = Gltf()
    top = gltf.node(mesh=gltf.mesh(), extensions={"KHR_node_visibility": {"visible": True}})
    for _ in range(80):
        top = gltf.node(children=[top, top])
    gltf.node(children=[top], mesh=0, extensions=HIDDEN)
    gltf.node(mesh=0, translation=[0, 0, 7], extensions={"KHR_node_visibility": {}})
    np.testing.assert_array_equal(
        load(gltf.glb()).triangles("godot"), [np.add(CORNERS[:3], (0, 0, 7))]
    )


def morphing(gltf, offsets, **mesh):
    index = gltf.mesh(targets=[{"POSITION": gltf.accessor(it)} for it in offsets])
    gltf.document["meshes"][index] |= mesh
    return index


def test_a_nodes_morph_weights_replace_its_meshs(load):
    gltf, offsets = Gltf(), np.random.default_rng(0).random((2, 3, 3), np.float32)
    mesh = morphing(gltf, offsets, weights=[0.5, -1])
    for node in ({}, {"weights": [0, 2]}, {}, {"mesh": morphing(gltf, offsets)}):
        gltf.node(**{"mesh": mesh} | node)
    weights = [(0.5, -1), (0, 2), (0.5, -1), (0, 0)]
    expected = CORNERS[:3] + np.einsum("nt,tvx->nvx", weights, offsets)
    np.testing.assert_allclose(load(gltf.glb()).triangles("godot"), expected, atol=1e-6)


def test_a_morph_target_without_data_moves_nothing(load):
    gltf = Gltf()
    zeros = gltf.accessor(CORNERS[:3], bufferView=None)
    gltf.node(mesh=gltf.mesh(targets=[{"POSITION": zeros}, {}]), weights=[1, 1])
    np.testing.assert_array_equal(load(gltf.glb()).triangles("godot"), [CORNERS[:3]])


def test_morph_targets_count_towards_the_limit(load):
    gltf = Gltf()
    gltf.node(mesh=gltf.mesh(targets=[{"POSITION": 0}] * 800), weights=[1] * 800)
    with pytest.raises(limen.LimitExceeded, match="limit `triangles`"):
        load(gltf.glb(), limits=limen.Limits(triangles=100))


def skinned(joints):
    """Joint 1 is a child of joint 0, and each vertex has one in each of two sets."""
    gltf, turn = Gltf(), Rotation.from_rotvec((0.3, -0.5, 0.9))
    unbind = np.stack([np.eye(4, dtype=np.float32)] * 2)
    unbind[1, :3, 3] = (0, -1, 0)
    mesh = morphing(gltf, [np.full((3, 3), 2, np.float32)], weights=[1])
    for n, shares in enumerate([(255, 51, 0), (0, 204, 255)]):
        weights = np.outer(shares, (1, 0, 0, 0)).astype(np.uint8)
        gltf.document["meshes"][mesh]["primitives"][0]["attributes"] |= {
            f"JOINTS_{n}": gltf.accessor(np.full((3, 4), n, np.uint8)),
            f"WEIGHTS_{n}": gltf.accessor(weights, normalized=True),
        }
    gltf.node(children=[1], translation=[10, 0, 0], extensions=HIDDEN)
    gltf.node(rotation=turn.as_quat().tolist(), scale=[3, 3, 3])
    gltf.node(mesh=mesh, skin=0, translation=[0, 0, 99])
    matrices = gltf.accessor(unbind.transpose(0, 2, 1).reshape(2, 16))
    gltf.document["skins"] = [{"joints": joints, "inverseBindMatrices": matrices}]
    return gltf.glb(), turn


def test_joints_place_a_morphed_skin_and_its_own_node_does_not(load):
    contents, turn = skinned([0, 1])
    morphed, shares = CORNERS[:3] + 2.0, np.array([[1], [0.2], [0]])
    by_child = turn.apply(3 * (morphed - (0, 1, 0)))
    expected = shares * morphed + (1 - shares) * by_child + (10, 0, 0)
    np.testing.assert_allclose(load(contents).triangles("godot"), [expected], atol=1e-5)


@pytest.mark.parametrize(("joints", "cause"), [([0], "joint 1"), ([0, 7], "node 7")])
def test_a_skin_that_names_what_is_missing_is_refused(load, joints, cause):
    with pytest.raises(limen.InvalidInput, match=f"refers to {cause}"):
        load(skinned(joints)[0])


def test_an_obj_face_of_two_corners_is_passed_over_unless_the_file_ends_in_it(load):
    start = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2\nf 1 2 3\nf 3 2"
    assert load(start + b"\n").triangle_count == 1
    with pytest.raises(limen.InvalidInput, match="line 6: a face needs 3"):
        load(start)


@pytest.mark.parametrize(
    "contents",
    [
        Gltf().glb(),
        one_triangle(scenes=[{}]).embedded(),
        b"# Blender 4.2.0\n# www.blender.org\nmtllib empty.mtl\n",
    ],
)
def test_a_whole_file_with_nothing_in_it_is_an_empty_scene_with_a_warning(load, engine, contents):
    with pytest.warns(UserWarning, match=r"level\.glb: the scene is empty"):
        scene = load(contents)
    assert engine.line_of_sight((0.2, -1, 0.2), (0.2, 1, 0.2), scene).all()


@pytest.mark.parametrize("scene", [{}, {"file": ""}, {"vertices": [0, 0, 0]}])
def test_a_server_warns_of_an_empty_scene_or_file(address, scene):
    outcome = call(address, "json", "LoadScene", json.dumps({"scene": scene}).encode())
    assert ["is empty" in it for it in json.loads(outcome.reply)["warnings"]] == [True]


BOX = trimesh.creation.box(bounds=[(1, 2, 3), (2, 4, 7)])


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("box.ply", {"file_type": "ply"}),
        ("box.ply", {"file_type": "ply", "encoding": "ascii"}),
        ("BOX.STL", {"file_type": "stl"}),
        ("box.stl", {"file_type": "stl_ascii"}),
        ("box.off", {"file_type": "off"}),
        ("box.dae", {"file_type": "dae"}),
        ("box.3mf", {"file_type": "3mf"}),
    ],
)
def test_trimesh_reads_other_formats_and_the_options_apply(load, name, saved):
    contents = BOX.export(**saved)
    contents = contents.encode() if isinstance(contents, str) else contents
    scene = load(contents, name, up="z", scale=2, materials={"*": "glass"})
    np.testing.assert_allclose(scene.triangles(), 2 * BOX.triangles, atol=1e-6)
    assert limen.Engine().line_of_sight((0, 6, 9), (9, 6, 9), scene).all()
    for share in (0.3, 0.6, 0.9):
        with pytest.raises(limen.InvalidInput, match=f"{name}: "):
            load(contents[: int(share * len(contents))], name)


def test_a_mesh_in_map_coordinates_keeps_its_detail(load):
    far = BOX.copy().apply_translation((500_000.123, 5_400_000.456, 0))
    scene = load(far.export(file_type="off").encode(), "far.off", up="z")
    np.testing.assert_allclose(scene.triangles(), far.triangles, rtol=0, atol=1e-5)


def test_without_trimesh_the_message_names_the_extra(load, monkeypatch):
    contents = BOX.export(file_type="ply")
    monkeypatch.setitem(sys.modules, "trimesh", None)
    with pytest.raises(limen.InvalidInput, match=r"is PLY.*limen\[meshes\]"):
        load(contents, "box.ply")


@pytest.mark.parametrize(
    ("contents", "form"),
    [
        (b"Kaydara FBX Binary  \0\x1a\0\xe8\x1c\0\0", "FBX"),
        (b"; FBX 7.4.0 project file\nFBXHeaderExtension:  {\n}\n", "FBX"),
        (b'#usda 1.0\ndef Mesh "wall" {\n}\n', "USD"),
        (b"PXR-USDC\0\x08\0\0\0\0\0\0", "USD"),
        (b"PK\x03\x04" + bytes(26) + b"level.usdc", "USD"),
        (b"BLENDER-v402\0\0", "a Blender file"),
        (BOX.export(file_type="ply"), "PLY"),
        (BOX.export(file_type="stl"), "STL"),
        (BOX.export(file_type="stl_ascii").encode(), "STL"),
        (BOX.export(file_type="dae"), "COLLADA"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_format_that_the_core_does_not_read_is_named_with_a_way_to_save_it(load, contents, form):
    with pytest.raises(limen.InvalidInput, match=f"is {form}, .*export it as GLB"):
        load(contents, "level")
