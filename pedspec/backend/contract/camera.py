"""The promises of a camera backend. Labels come from the geometry, so above all its pixels must lie on that."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from itertools import product
from typing import Any

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from pedspec.backend.contract.base import Repeatable
from pedspec.backend.contract.shapes import GROUND, box, person, plain, quad
from pedspec.backend.protocols import CameraBackend
from pedspec.backend.rendering import LIGHT_OF_CODE, base_exposure
from pedspec.model.arrays import Floats, Image
from pedspec.model.geometry import project
from pedspec.model.light import Lighting
from pedspec.model.mesh import Mesh, Texture
from pedspec.model.spec import Camera, Mount, Vec3
from pedspec.model.world import Pedestrian, World
from pedspec.streams import stream
from pedspec.world.light.lighting import draw_lighting, skies_by_time
from pedspec.world.weather.conditions import weathers

CAMERA = Camera("front", Mount((0, 0, 1.65)), (48, 32), (40, 40), (23.5, 15.5))
# The sun is behind the camera.
DAY = replace(draw_lighting("day", "clear", stream(1)), sun_direction=(-0.6, 0, 0.8), cloud_cover=0, haze_m=1e9)
_NO_SKY: dict[str, Any] = dict.fromkeys(("zenith", "horizon", "aureole", "cloud_lit", "cloud_shade"), (0, 0, 0))
POSES = [((130, -20, 35), (64, 40), (60, 45), (38.3, 14.6)), ((-70, 50, -160), (37, 56), (42, 55), (14.0, 33.2))]


def expose(
    running: CameraBackend,
    street: Sequence[Mesh],
    people: Sequence[Pedestrian] = (),
    lighting: Lighting = DAY,
    camera: Camera = CAMERA,
) -> Image:
    [coded] = running.expose(World(tuple(street), tuple(people)), lighting, [camera])
    return coded


def _at(picture: Image, point: Vec3) -> Floats:
    column, row = project(CAMERA, np.array([point], float))[0][0].astype(int)
    return LIGHT_OF_CODE[picture[row, column]]


class CameraContract(Repeatable):
    kind = "camera"

    @staticmethod
    def sample(running: CameraBackend) -> str:
        street = (GROUND, *box((7, 1, 0), (4, 2, 1.5)), quad((6, -1, 0), (0, -2, 0), (0, 0, 2), material="car_paint"))
        return sha256(expose(running, street, [person(plain((200, 30, 30)))]).tobytes()).hexdigest()

    def test_each_view_gets_a_picture_of_its_size_and_is_lit_as_it_would_be_alone(self, running: CameraBackend) -> None:
        views = [CAMERA, Camera("left", Mount((0, 0, 1.65), yaw_deg=70), (21, 35), (30, 30), (10, 17))]
        pictures = running.expose(World((GROUND,), ()), DAY, views)
        found = [(picture.shape, picture.dtype.name) for picture in pictures]
        assert found == [((32, 48, 3), "uint8"), ((35, 21, 3), "uint8")], f"pictures are (height, width, 3): {found}"
        alone = expose(running, [GROUND], camera=views[1])
        assert abs(pictures[1].mean() - alone.mean()) < 2, (
            "views are joined into one picture, so none has its own meter"
        )

    @pytest.mark.parametrize("pose", POSES)
    def test_pixels_lie_where_opencv_projects_them(self, running: CameraBackend, pose: Any) -> None:
        angles, size, focal, center = pose
        camera = Camera("any", Mount((1, -2, 30), *angles), size, focal, center)
        forward, left, up = Rotation.from_euler("ZYX", angles, degrees=True).as_matrix().T
        middle = camera.mount.position_m + 9 * (forward - 0.15 * left + 0.1 * up)
        across, upward = 9 * (-0.3 * left + 0.1 * up), 9 * (0.1 * left + 0.3 * up)
        card = quad(middle - (across + upward) / 2, across, upward, (0.1, 0.1, 0.1))
        sunlit = replace(DAY, sun=(1, 1, 1), sun_direction=tuple(-forward), ambient=(1e-6,) * 3, **_NO_SKY)
        sunlit = replace(sunlit, street_lamp=(99, 99, 99))  # they are off, but keep the exposure in bounds

        light = LIGHT_OF_CODE[expose(running, [card], lighting=sunlit, camera=camera)[..., 1]]

        assert light.any(), "a sunlit card in the middle of the view does not show"
        rotation = np.array([-left, -up, forward])
        matrix = np.array([[focal[0], 0, center[0]], [0, focal[1], center[1]], [0, 0, 1]])
        pose_of_card = cv2.Rodrigues(rotation)[0], -rotation @ camera.mount.position_m
        corners, _ = cv2.projectPoints(card.positions.astype(float), *pose_of_card, matrix, np.zeros(5))
        moments = cv2.moments(light / np.median(light[light > light.max() / 2]))
        off_px = np.array([moments["m10"], moments["m01"]]) / moments["m00"] - corners.mean(axis=(0, 1))
        assert np.abs(off_px).max() < 0.2, f"it is {off_px} pixels off; the top left pixel's centre is (0, 0)"
        area = moments["m00"] / cv2.contourArea(corners.astype(np.float32))
        assert abs(area - 1) < 0.1, f"it covers {area:.2f} times its true area"

    def test_textures_are_neither_flipped_nor_mirrored_nor_stale(self, running: CameraBackend) -> None:
        atlas = plain((0, 0, 255), 64)
        atlas[:32, :32], atlas[:32, 32:] = (255, 0, 0), (0, 255, 0)
        for turn in range(2):
            board = person(np.roll(atlas, turn, axis=2))
            model = replace(board.mesh, texture=Texture(f"model-{turn}", board.atlas))
            for what, picture in (("an atlas", expose(running, [], [board])), ("a model", expose(running, [model]))):
                strongest = [_at(picture, (5, y, z)).argmax() for y, z in ((0.25, 1.5), (-0.25, 1.5), (0, 0.5))]
                assert strongest == [(channel + turn) % 3 for channel in range(3)], f"{what} shows other colours"

    def test_the_nearer_hides_the_farther_in_any_order(self, running: CameraBackend) -> None:
        near, far = person(plain((255, 0, 0)), 4), person(plain((0, 0, 255)), 6)
        walls = {x: quad((x, 3, 0), (0, -6, 0), (0, 0, 3), (0, 0.8, 0)) for x in (3, 5)}
        for x, people, channel in ((5, (near, far), 0), (5, (far, near), 0), (3, (near, far), 1)):
            shown = _at(expose(running, [walls[x]], people), (4, 0, 1.4)).argmax()
            assert shown == channel, "what labels call hidden shows, or what they call visible does not"

    def test_light_is_coded_as_the_camera_model_reads_it(self, running: CameraBackend) -> None:
        due = 0.3 * (np.array(DAY.ambient) + 0.8 * np.array(DAY.sun)) * base_exposure(DAY)
        share = LIGHT_OF_CODE[expose(running, [GROUND])[24:]].mean(axis=(0, 1)) / due
        assert np.abs(np.log(share)).max() < 0.3, f"matt ground has {share} of its light; see imaging.code_light"

    def test_every_condition_that_it_declares_shows_the_road(self, running: CameraBackend) -> None:
        known = {"time": tuple(skies_by_time()), "weather": tuple(weathers())}
        declared = [self.backend.capabilities.get(key) or values for key, values in known.items()]
        for time, weather in product(*declared):
            assert time in known["time"] and weather in known["weather"], f"no spec has {time} with {weather}"
            road = expose(running, [GROUND], lighting=draw_lighting(time, weather, stream(3)))[20:].mean()
            assert 10 < road < 240, f"the road's mean code is {road:.0f} for {time} with {weather}"

    def test_a_picture_does_not_depend_on_those_before_it(self, running: CameraBackend) -> None:
        first = self.sample(running)
        clutter = [side for x in range(3, 12) for side in box((x, -1, 0), (0.5, 2, 3))]
        other = replace(draw_lighting("day", "clear", stream(2)), cloud_cover=0.5)
        expose(running, clutter, [person(plain(9), 2)], other, replace(CAMERA, size_px=(30, 20)))
        assert self.sample(running) == first, "a worker draws frames in any order"
