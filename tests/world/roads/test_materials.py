import numpy as np
import pytest

from pedspec.backend.rendering import texture_layers
from pedspec.model.materials import INDEX, LAYERS, MATERIALS

SURFACES = [index for index, layer in enumerate(LAYERS) if layer.mean]


def test_materials_are_physical():
    for material in MATERIALS:
        shares = material.roughness, material.metallic, material.reflectance, material.lidar_loss
        assert all(0 <= share <= 1 for share in shares)
        assert 0 <= material.layer < len(texture_layers())


def test_people_are_not_tinted_by_a_street_texture():
    for name in ("skin", "cloth", "hair", "leather", "eye"):
        assert (texture_layers()[MATERIALS[INDEX[name]].layer] == 255).all()


@pytest.mark.parametrize("index", SURFACES, ids=lambda index: LAYERS[index].name)
def test_surface_has_its_stated_mean_and_repeats_without_a_seam(index):
    layer = texture_layers()[index] / 255
    assert (layer**2.2).mean(axis=(0, 1)) == pytest.approx(LAYERS[index].mean, rel=0.1)
    for axis in (0, 1):
        steps = np.abs(layer - np.roll(layer, 1, axis)).mean(axis=(1 - axis, 2))
        assert steps[0] <= 1.25 * steps[1:].max()
