"""What exporters write beyond plain triangles, on shapes whose geometry is known."""

import base64
import io
import json
import sys

import DracoPy
import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from pedspec.errors import InputError
from pedspec.model.geometry import face_normals, unit
from pedspec.model.surface import Surface, joined, with_backs
from pedspec.world.assets.gltf import Gltf
from pedspec.world.assets.models import read_model
from pedspec_cycles.describe import _one_sided
from tests.importing import asset, read

CORNERS = np.array([(0, 0, 0), (2, 0, 0), (2, 1, 0), (0, 1, 0)], "f4")
FACES = np.array([(0, 1, 2), (0, 2, 3)], "u2")
UVS = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], "f4")
RED = [0.8, 0, 0, 1]


class Panel:
    """A document with one sheet, which faces +z."""

    def __init__(self, path):
        self.path, self.node, self.material = path, {"mesh": 0}, {}
        self.document = {"buffers": [], "bufferViews": [], "accessors": [], "nodes": [self.node]}
        self.attributes = {"POSITION": self.accessor(CORNERS), "TEXCOORD_0": self.accessor(UVS)}
        self.primitive = {"attributes": self.attributes, "indices": self.accessor(FACES.reshape(-1, 1)), "material": 0}
        self.document |= {"meshes": [{"primitives": [self.primitive]}], "materials": [self.material]}

    def view(self, data):
        self.document["buffers"].append({"uri": "data:;base64," + base64.b64encode(data).decode()})
        self.document["bufferViews"].append({"buffer": len(self.document["buffers"]) - 1, "byteLength": len(data)})
        return len(self.document["bufferViews"]) - 1

    def accessor(self, array, **keys):
        component = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "f4": 5126}[array.dtype.str[1:]]
        kind = f"VEC{array.shape[1]}".replace("VEC1", "SCALAR")
        entry = {"bufferView": self.view(array.tobytes()), "componentType": component, "type": kind}
        self.document["accessors"].append(entry | {"count": len(array)} | keys)
        return len(self.document["accessors"]) - 1

    def texture(self, pixels, kind="PNG", extension=None):
        file = io.BytesIO()
        Image.fromarray(pixels).save(file, kind, lossless=True)
        self.document["images"] = [{"bufferView": self.view(file.getvalue())}]
        self.document["textures"] = [{"extensions": {extension: {"source": 0}}} if extension else {"source": 0}]
        self.document["extensionsRequired"] = [extension] if extension else []
        return {"index": 0}

    def saved(self, **keys):
        self.path.write_text(json.dumps(self.document))
        return asset("prop", self.path, **keys)

    def read(self, **keys):
        return joined(list(Gltf(self.saved(**keys)).surfaces()))


@pytest.fixture
def panel(tmp_path):
    return Panel(tmp_path / "panel.gltf")


def corners(surface):
    return surface.positions[surface.triangles]


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1), (1, 1, -1)])
@pytest.mark.parametrize("double", [False, True])
def test_a_sheet_has_a_front_on_both_sides_at_every_distance_and_one_face_in_cycles(panel, scale, double):
    panel.node["scale"], panel.material["doubleSided"] = scale, double
    panel.attributes["NORMAL"] = panel.accessor(np.tile(np.float32([0, 0, 1]), (4, 1)))
    for (surface,) in read_model(panel.saved()).levels:
        fronts = face_normals(surface.positions, surface.triangles)
        assert fronts[:, 0].tolist() == [2 * scale[2]] * 2 + [-2 * scale[2]] * 2
        assert surface.normals[surface.triangles[:, 0]] == pytest.approx(unit(fronts))
        assert _one_sided(surface.triangles, surface.positions).tolist() == surface.triangles[:2].tolist()


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.sets(st.integers(0, 19), max_size=3), st.sets(st.integers(0, 19), max_size=3), st.booleans())
def test_the_first_triangle_that_a_ray_meets_has_a_front_toward_it(missing, flipped, inside_out):
    ball = trimesh.creation.icosahedron()
    faces = [
        face[::-1] if (n in flipped) != inside_out else face for n, face in enumerate(ball.faces) if n not in missing
    ]
    points = ball.vertices[faces].reshape(-1, 3)  # no vertex is shared, as in a model with hard edges
    whole = Surface(points, points, points[:, :2], points, points[:, :0], np.arange(len(points)).reshape(-1, 3))
    parts = joined(with_backs([whole.keeping(whole.triangles[:7]), whole.keeping(whole.triangles[7:])]))
    middles, fronts = corners(parts).mean(axis=1), face_normals(parts.positions, parts.triangles)
    outward = ((middles * fronts).sum(axis=1) > 0).sum()
    assert outward == len(faces)
    assert len(parts.triangles) - outward == (len(faces) if missing or flipped or inside_out else 0)


def test_normals_stay_square_to_a_stretched_surface(panel):
    slope = CORNERS + CORNERS[:, 1:2] * np.float32([0, 0, 1])
    panel.attributes |= {"POSITION": panel.accessor(slope), "NORMAL": panel.accessor(np.float32([(0, -1, 1)] * 4))}
    panel.node["scale"] = [1e-7, 3e-7, -1e-7]
    surface = panel.read()
    assert surface.normals[0] == pytest.approx(unit(face_normals(1e7 * surface.positions, surface.triangles))[0])


@pytest.mark.parametrize(
    "material",
    [
        {"extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": RED}}},
        {
            "extensions": {
                "KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0, 0, 0, 1], "specularFactor": RED[:3]}
            }
        },
        {"pbrMetallicRoughness": {"baseColorFactor": RED}, "extensions": {"KHR_materials_unlit": {}}},
    ],
)
def test_each_kind_of_material_gives_its_colour(panel, material):
    panel.material |= material
    assert panel.read().colors.tolist() == [RED[:3]] * 4


def test_diffuse_emissive_webp_and_16_bit_textures_are_read(panel):
    texture = panel.texture(np.uint8([[(9, 200, 30)]]), "WEBP", "EXT_texture_webp")
    panel.material["extensions"] = {"KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": texture}}
    assert panel.read().picture.tolist() == [[[9, 200, 30]]]
    panel.material["extensions"], panel.material["pbrMetallicRoughness"] = {}, {"baseColorFactor": [0, 0, 0, 1]}
    panel.material |= {"emissiveTexture": panel.texture(np.uint16([[0x4000]])), "emissiveFactor": [1, 1, 1]}
    assert (panel.read().picture.tolist(), panel.read().colors.min()) == ([[[64, 64, 64]]], 1)


def test_what_is_not_read_is_refused_by_name(panel):
    texture = panel.texture(np.uint8([[0]]), extension="KHR_texture_basisu")
    panel.material["pbrMetallicRoughness"] = {"baseColorTexture": texture}
    with pytest.raises(InputError, match=r"(?s)KHR_texture_basisu.*`plain: true`"):
        panel.read()
    assert panel.read(plain=True).picture is None
    panel.document["extensionsRequired"] = ["EXT_meshopt_compression"]
    with pytest.raises(InputError, match="EXT_meshopt_compression"):
        panel.read()


@pytest.mark.parametrize("over_zeros", [False, True])
def test_a_sparse_accessor_replaces_the_rows_that_it_names(panel, over_zeros):
    accessor = panel.document["accessors"][0]
    indices = {"bufferView": panel.view(b"\0\1\3"), "byteOffset": 1, "componentType": 5121}
    accessor["sparse"] = {
        "count": 2,
        "indices": indices,
        "values": {"bufferView": panel.view((3 * CORNERS[1::2]).tobytes())},
    }
    if over_zeros:
        del accessor["bufferView"]
    assert panel.read().positions.tolist() == (CORNERS * [[1], [3], [not over_zeros], [3]]).tolist()


def test_a_quantised_mesh_is_scaled_back_by_its_node_and_its_texture_transform(panel):
    panel.attributes["POSITION"] = panel.accessor((1000 * CORNERS).astype("i2"))
    panel.attributes["TEXCOORD_1"] = panel.accessor((UVS[::-1] * 200).astype("u1"))
    panel.node["scale"] = [0.001] * 3
    transform = {"KHR_texture_transform": {"texCoord": 1, "scale": [0.005, 0.005], "offset": [0.25, 0]}}
    texture = panel.texture(np.uint8([[0]])) | {"extensions": transform}
    panel.material["pbrMetallicRoughness"] = {"baseColorTexture": texture}
    surface = panel.read()
    assert (surface.positions, surface.uvs) == (pytest.approx(CORNERS), pytest.approx(np.add(UVS[::-1], (0.25, 0))))


def test_a_mesh_is_morphed_and_copied_as_the_file_shows_it(panel):
    panel.primitive["targets"] = [{"POSITION": panel.accessor(CORNERS)}]
    panel.document["meshes"][0]["weights"] = [0.5]
    shifts = np.float32([(0, 0, 0), (0, 0, 2)])
    panel.node["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": panel.accessor(shifts)}}}
    assert panel.read().positions.tolist() == (1.5 * CORNERS + shifts[:, None]).reshape(-1, 3).tolist()


def test_what_a_viewer_would_not_show_is_left_out(panel):
    panel.document["nodes"] += [
        {"children": [2], "extensions": {"KHR_node_visibility": {"visible": False}}},
        {"mesh": 0},
    ]
    for mode, opacity in (("BLEND", 0), ("MASK", 0.4)):
        panel.document["materials"].append(
            {"alphaMode": mode, "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, opacity]}}
        )
        panel.document["meshes"][0]["primitives"].append(
            panel.primitive | {"material": len(panel.document["materials"]) - 1}
        )
    assert corners(panel.read()).tolist() == CORNERS[FACES].tolist()


def test_a_draco_mesh_is_the_plain_one_and_its_faults_are_messages(panel, monkeypatch):
    panel.material["pbrMetallicRoughness"] = {"baseColorTexture": panel.texture(np.uint8([[0]]))}
    data = DracoPy.encode(CORNERS, FACES, quantization_bits=16, tex_coord=UVS.astype(float))
    numbers = {each["num_components"]: each["unique_id"] for each in DracoPy.decode(data).attributes}
    draco = {"bufferView": panel.view(data), "attributes": {"POSITION": numbers[3], "TEXCOORD_0": numbers[2]}}
    panel.primitive["extensions"] = {"KHR_draco_mesh_compression": draco}
    panel.document["extensionsRequired"] = ["KHR_draco_mesh_compression"]
    for accessor in panel.document["accessors"]:
        del accessor["bufferView"]
    surface = panel.read()
    assert face_normals(surface.positions, surface.triangles) == pytest.approx(np.array([(0, 0, 2)] * 2), abs=1e-3)
    assert surface.uvs == pytest.approx(surface.positions[:, :2] * (0.5, -1) + (0, 1), abs=1e-3)
    for damaged in (data[:30], b"none"):
        draco["bufferView"] = panel.view(damaged)
        with pytest.raises(InputError, match="cannot be read"):
            read(read_model, panel.saved(name=str(len(damaged))))
    monkeypatch.setitem(sys.modules, "DracoPy", None)
    with pytest.raises(InputError, match="`draco` extra"):
        panel.read()
