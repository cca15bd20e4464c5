"""The promises of a texture backend."""

from dataclasses import replace
from hashlib import sha256

import numpy as np
import pytest

from pedspec.backend.contract.base import Repeatable
from pedspec.backend.contract.people import PEOPLE, built_in
from pedspec.backend.face_tone import skin_tone
from pedspec.backend.heads import checked_figure
from pedspec.backend.protocols import Face, TextureBackend
from pedspec.errors import InputError


class TextureContract(Repeatable):
    kind = "texture"

    @staticmethod
    def sample(running: TextureBackend) -> str:
        return sha256(b"".join(face.texture.tobytes() for face in running.faces(PEOPLE[3:6]))).hexdigest()

    @pytest.fixture(scope="class")
    @classmethod
    def faces(cls, running: TextureBackend) -> list[Face]:
        return running.faces(PEOPLE)

    def test_everyone_gets_a_square_rgb_texture(self, faces: list[Face]) -> None:
        assert len(faces) == len(PEOPLE), "one face for each identity, in their order"
        for texture in (face.texture for face in faces):
            assert texture.dtype == np.uint8, f"a texture is uint8, not {texture.dtype}"
            assert texture.shape == (len(texture), len(texture), 3), f"{texture.shape} is not square and RGB"

    def test_faces_have_the_skin_tone_that_their_labels_state(self, faces: list[Face]) -> None:
        for person, face in zip(PEOPLE, faces, strict=True):
            found = skin_tone(face.texture)
            assert found == person.skin_tone, f"{person.skin_tone} skin measures {found}; is it BGR, or upside down?"

    def test_a_face_depends_on_neither_its_batch_nor_the_id(self, running: TextureBackend, faces: list[Face]) -> None:
        for chosen in ([7], [9, 2, 7, 2]):
            again = running.faces([replace(PEOPLE[index], id="val-0000") for index in chosen])
            for index, face in zip(chosen, again, strict=True):
                same = np.array_equal(face.texture, faces[index].texture) and face.rejects == faces[index].rejects
                assert same, "a face follows from the identity's seed and attributes alone"

    def test_another_seed_gives_another_face(self, running: TextureBackend) -> None:
        drawn = running.faces([replace(PEOPLE[4], seed=seed) for seed in range(8)])
        assert len({face.texture.tobytes() for face in drawn}) > 1, "a face that fails is redrawn under a new seed"

    def test_faces_pass_on_the_rendered_head(self, running: TextureBackend, faces: list[Face]) -> None:
        """Which holds them to the FFHQ-UV layout."""
        builder = built_in("asset", "anny")
        for person, face in list(zip(PEOPLE, faces, strict=True))[::3]:
            try:
                checked_figure(person, face.texture, builder, lambda: running)
            except InputError as error:
                raise AssertionError(error) from None
