from types import SimpleNamespace

import numpy as np

from pedspec.model.materials import INDEX
from pedspec.people.head_view import view_head

CORNERS = np.array([[0, 1], [1, 1], [1, 0], [0, 0]])  # anticlockwise from the bottom left, as a viewer sees them
RED, GREEN, BLUE = (200, 0, 0), (0, 200, 0), (0, 0, 200)


def boards(*boards):
    """Upright squares on a head 1 m tall whose chin is at z = 1: (x, least y, top z, side, material, facing)."""
    positions = [(x, y + side * u, z - side * v) for x, y, z, side, _, _ in boards for u, v in CORNERS]
    triangles = [4 * n + np.array([[0, 1, 2], [0, 2, 3]])[:, :: board[5]] for n, board in enumerate(boards)]
    level = SimpleNamespace(
        positions=np.array(positions, np.float32),
        uvs=np.tile(CORNERS * 65535, (len(boards), 1)),
        materials=np.repeat([INDEX[board[4]] for board in boards], 4),
        triangles=np.vstack(triangles),
    )
    atlas = np.zeros((200, 200, 3), np.uint8)
    atlas[:100, :100], atlas[:100, 100:], atlas[100:] = RED, GREEN, BLUE
    landmarks = {"chin_bottom": (0, 0, 1), "crown": (0, 0, 2), "left_eye": (0, 0.105, 1.5)}
    return SimpleNamespace(levels=[level], atlas=atlas, landmarks=landmarks)


def test_a_board_shows_its_texture_upright_at_a_pixel_to_each_percent_of_the_head():
    view = view_head(boards((0, -0.2, 1.605, 0.4, "skin", 1)))
    rows, columns = np.nonzero(view.skin)
    assert (rows.min(), rows.max(), columns.min(), columns.max(), len(rows)) == (20, 59, 20, 59, 1600)
    assert [tuple(view.picture[at]) for at in ((39, 39), (39, 40), (40, 39), (0, 0))] == [RED, GREEN, BLUE, (0, 0, 0)]
    assert np.allclose(view.landmarks["left_eye"], (50, 30))


def test_the_nearest_surface_that_faces_the_viewer_is_seen_and_hair_and_clothes_are_not():
    eye, whole = (0.1, -0.1, 1.505, 0.1, "eye", 1), (-1, 2, 2)
    hidden = [(0.2, *whole, "skin", -1), (0.3, *whole, "hair", 1), (0.3, *whole, "cloth", 1), (-1, *whole, "eye", 1)]
    view = view_head(boards(eye, (0, *whole, "skin", 1), *hidden))
    assert np.argwhere(~view.skin).tolist() == [[row, column] for row in range(30, 40) for column in range(30, 40)]
