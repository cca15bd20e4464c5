"""What workers run. Each task makes only the results that the store lacks, and says what that cost."""

import platform
import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import cv2
import msgspec
import numpy as np

from pedspec.arrays import Image
from pedspec.backend import registry
from pedspec.backend.declaration import Backend, Kind
from pedspec.backend.protocols import Setup
from pedspec.costs.ledger import Cost
from pedspec.digest import digest
from pedspec.errors import PedspecError
from pedspec.formats.codecs import encode_image, encode_photograph
from pedspec.keys.recipe import Recipe
from pedspec.keys.versions import choices
from pedspec.layout.arrange import Stage, arrange, restage
from pedspec.layout.scene import Actor, Scene
from pedspec.people.figure import Figure
from pedspec.people.identity import Identity
from pedspec.planner.model import FramePlan
from pedspec.scene.imported_sky import under_imported_sky
from pedspec.scene.lighting import Lighting, draw_lighting
from pedspec.scene.world import World
from pedspec.sensors.dense import dense_images
from pedspec.sensors.imaging import draw_settings, metered_gain
from pedspec.sensors.labelling import box_around, returns_from, sightings
from pedspec.sensors.labelling_vehicles import vehicle_labels
from pedspec.sensors.labels import FrameLabels, PersonLabel, VehicleLabel
from pedspec.sensors.lidar import Scan, scan
from pedspec.sensors.picture import take_picture
from pedspec.spec.model import Camera, Lidar
from pedspec.store.files import Address
from pedspec.streams import stream
from pedspec.worker.heads import checked_figure
from pedspec.worker.results import StoredFace
from pedspec.worker.series import base_scene, derived_scene, linked

_ENCODERS: dict[str, Callable[[Image], bytes]] = {
    "png": encode_photograph,
    "jpeg": lambda image: encode_image(image, ".jpg", cv2.IMWRITE_JPEG_QUALITY, 95),
}
_backends: dict[str, Any] = {}


def backend(recipe: Recipe, kind: Kind) -> Any:
    """This process's instance, which holds the GL context or the network from task to task."""
    choice = choices(recipe.spec)[kind]
    key = digest(kind, choice, recipe.store.root)
    if key not in _backends:
        setup = Setup(choice.options, registry.folder(recipe.store.root, choice.backend))
        _backends[key] = registry.create(registry.find(kind, choice.backend), setup)
    return _backends[key]


def pixel_backend(recipe: Recipe, kind: Kind) -> Any:
    """Keys name the device, so a worker with another kind must not draw under them."""
    found = backend(recipe, kind)
    if recipe.devices.get(kind, found.device) != found.device:
        raise PedspecError(
            f"this compile's {kind} tasks run on {recipe.devices[kind]}, but a worker on {platform.node()} has "
            f"{found.device}, whose pixels may differ. Compile again, with one kind of device in all workers."
        )
    return found


def examine(declared: Backend, cache: Path) -> str:
    """Start a backend with its default options, and name its device."""
    return getattr(registry.create_default(declared, cache), "device", "CPU")


def device(recipe: Recipe, kind: Kind) -> str:
    return backend(recipe, kind).device


def check_assets(recipe: Recipe) -> None:
    from pedspec.worker.imports import read_all  # SciPy is slow to import, and only assets need it

    read_all(recipe.open_assets())


def prepare_bodies(recipe: Recipe) -> None:
    backend(recipe, "asset").prepare()


def make_faces(recipe: Recipe, identities: Sequence[Identity]) -> list[Cost]:
    # Another shard may have made some since this task was handed out.
    identities = [identity for identity in identities if not recipe.store.has(recipe.texture(identity))]
    if not identities:
        return []
    painter = pixel_backend(recipe, "texture")
    start = time.perf_counter()
    results = [
        msgspec.msgpack.encode(StoredFace(encode_image(face.texture, ".png"), face.rejects))
        for face in painter.faces(list(map(recipe.face_of, identities)))
    ]
    seconds = (time.perf_counter() - start) / len(identities)
    for identity, result in zip(identities, results, strict=True):
        recipe.store.put(recipe.texture(identity), result)
    return [Cost("texture", seconds, len(result)) for result in results]


def make_figures(recipe: Recipe, identities: Sequence[Identity]) -> list[Cost]:
    work = _Work(recipe)
    for identity in identities:
        work.figure(identity)
        if recipe.store.get(recipe.head_rejects(identity)) is None:
            work.build(identity)
    return work.costs


def make_frame(recipe: Recipe, frame: FramePlan, made: dict[Address, bytes] | None = None) -> list[Cost]:
    """Carry a frame through all its missing stages while its triangles are in memory. `made` gets their results."""
    work = _FrameWork(recipe, frame)
    work.finish()
    if made is not None:
        made |= work.made
    return work.costs


def lit_world(recipe: Recipe, frame: FramePlan) -> tuple[World, Lighting]:
    """What a frame's cameras are given."""
    work = _FrameWork(recipe, frame)
    return work.stage.world, work.lighting


class _Work:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.costs: list[Cost] = []
        self.made: dict[Address, bytes] = {}
        recipe.open_assets()

    def fetch(self, address: Address, make: Callable[[], bytes]) -> bytes:
        """A stored result, made first if it is missing or damaged."""
        result = self.recipe.store.get(address)
        if result is None:
            start, earlier = time.perf_counter(), len(self.costs)
            result = self.made[address] = make()
            self.recipe.store.put(address, result)
            nested = sum(cost.seconds for cost in self.costs[earlier:])
            self.costs.append(Cost(address.stage, time.perf_counter() - start - nested, len(result)))
        return result

    def figure(self, identity: Identity) -> bytes:
        return self.fetch(self.recipe.asset(identity), partial(self.build, identity))

    def build(self, identity: Identity) -> bytes:
        """A figure whose head has passed. Its rejects are stored apart, so that the report need not read it."""
        builder, painter = backend(self.recipe, "asset"), partial(pixel_backend, self.recipe, "texture")
        face, owner = self._face(identity), self.recipe.face_of(identity)
        figure, rejects = checked_figure(identity, face, builder, painter, owner)
        self.recipe.store.put(self.recipe.head_rejects(identity), msgspec.msgpack.encode(rejects))
        return figure.to_bytes()

    def _face(self, identity: Identity) -> Image:
        while (stored := self.recipe.store.get(self.recipe.texture(identity))) is None:
            self.costs += make_faces(self.recipe, [identity])
        png = msgspec.msgpack.decode(stored, type=StoredFace).png
        return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR_RGB)  # type: ignore[return-value]


class _FrameWork(_Work):
    def __init__(self, recipe: Recipe, frame: FramePlan) -> None:
        super().__init__(recipe)
        self.frame, self.spec = frame, recipe.spec
        self.addresses = recipe.frame(frame)
        self._arranged: Stage | None = None
        self._scans: dict[str, Scan] = {}

    def finish(self) -> None:
        store, addresses = self.recipe.store, self.addresses
        self.stage  # noqa: B018 - first, so that its time counts toward no sensor
        for camera in self.spec.rig.cameras:
            if not store.has(addresses.cameras[camera.name]):
                self.fetch(addresses.cameras[camera.name], partial(self._picture, camera))
        for lidar in self.spec.rig.lidars:
            if not store.has(addresses.lidars[lidar.name]):
                self._scan(lidar)
        link = partial(linked, spec=self.spec, frame=self.frame, scene=self.stage.scene)
        self.fetch(addresses.labels, lambda: msgspec.msgpack.encode(link(self._labels())))
        for camera in self.spec.dense_cameras:
            if not store.has(addresses.dense[camera.name]):
                self.fetch(addresses.dense[camera.name], partial(self._dense, camera))

    @cached_property
    def actors(self) -> list[Actor]:
        return self._cast(self.frame)

    def _cast(self, frame: FramePlan) -> list[Actor]:
        return [
            Actor(Figure.from_bytes(self.figure(identity)), self.recipe.asset(identity).key)
            for identity in frame.people
        ]

    @cached_property
    def stage(self) -> Stage:
        rays = backend(self.recipe, "rays")

        def lay_out() -> bytes:
            if self.frame.clip or self.frame.base:
                return msgspec.msgpack.encode(derived_scene(self.recipe, self.frame, self._cast, rays))
            self._arranged = arrange(self.spec, self.frame, self.actors, rays)
            return msgspec.msgpack.encode(self._arranged.scene)

        stored = self.fetch(self.addresses.scene, lay_out)
        return self._arranged or restage(msgspec.msgpack.decode(stored, type=Scene), self.actors, rays)

    def _stream(self, *purpose: str) -> np.random.Generator:
        return stream(self.spec.seed, self.frame.split, self.frame.index, *purpose)

    def _street_stream(self, *purpose: str) -> np.random.Generator:
        """The same in every frame of a clip."""
        return stream(self.spec.seed, self.frame.split, self.frame.opening.index, *purpose)

    @cached_property
    def lighting(self) -> Lighting:
        frame = self.frame
        lighting = draw_lighting(frame.time, frame.weather, self._street_stream("light"), frame.scenario.distance_m[1])
        return under_imported_sky(lighting, frame.time, frame.weather, self._street_stream("hdri"))

    def _picture(self, camera: Camera) -> bytes:
        renderer = pixel_backend(self.recipe, "camera")
        rng, meter = self._stream("camera", camera.name), partial(self._meter, camera)
        settings = draw_settings(camera, self._street_stream("camera", camera.name)) if self.frame.clip else None
        image = take_picture(renderer, self.stage.world, self.lighting, camera, rng, meter, settings)
        return _ENCODERS[self.spec.image_format](image)

    def _meter(self, camera: Camera, coded: Image, level: float) -> float:
        """Other people would move the exposure, and with it every pixel, so their copy keeps its base frame's."""
        frame, store = self.frame, self.recipe.store
        if frame.base and frame.change and frame.change.of_people:
            while (stored := store.get(self.recipe.meter(frame.base, camera))) is None:
                _MeterWork(self.recipe, frame.base)._picture(camera)
            return msgspec.msgpack.decode(stored, type=float)
        gain = metered_gain(coded, level)
        changes = next(split.changes for split in self.spec.splits if split.name == frame.split)
        if not frame.base and any(change.of_people for change in changes):
            store.put(self.recipe.meter(frame, camera), msgspec.msgpack.encode(gain))
        return gain

    def _dense(self, camera: Camera) -> bytes:
        images = dense_images(self.stage.tracer, self.stage.world.pedestrians, camera)
        pngs = {name: cv2.imencode(".png", image)[1].tobytes() for name, image in images.items()}
        return msgspec.msgpack.encode(pngs)

    def _scan(self, lidar: Lidar) -> Scan:
        def sweep() -> bytes:
            # Where this sensor decides the quotas, chance must not leave a labelled person without points.
            keep = max(self.spec.labels.min_points, 1) if lidar == self.spec.rig.primary else 0
            rng = self._stream("lidar", lidar.name)
            stage = self.stage
            return scan(stage.tracer, stage.world.pedestrians, lidar, rng, keep, self.lighting.weather).to_bytes()

        if lidar.name not in self._scans:
            self._scans[lidar.name] = Scan.from_bytes(self.fetch(self.addresses.lidars[lidar.name], sweep))
        return self._scans[lidar.name]

    def _labels(self) -> FrameLabels:
        rig, stage = self.spec.rig, self.stage
        people = stage.world.pedestrians
        seen = {camera.name: sightings(stage.tracer, people, camera, self.spec.labels) for camera in rig.cameras}
        labels = []
        for index, (person, placement) in enumerate(zip(people, stage.scene.placements, strict=True)):
            returns = {lidar.name: returns_from(index, self._scan(lidar), lidar) for lidar in rig.lidars}
            labels.append(
                PersonLabel(
                    identity=self.frame.people[index],
                    activity=placement.pose.activity,
                    height_m=round(self.actors[index].figure.height_m, 3),
                    distance_m=round(placement.distance_m, 3),
                    box3d=box_around(person, list(returns.values()), self.spec.labels.box3d_size),
                    lidar_points={name: len(points) for name, points in sorted(returns.items())},
                    sightings={name: found for name, each in sorted(seen.items()) if (found := each[index])},
                    look=self.actors[index].figure.look,
                    group=placement.group,
                    party=placement.party or None,
                )
            )
        return FrameLabels(tuple(labels), vehicles=self._vehicles() if self.spec.labels.vehicles else None)

    def _vehicles(self) -> tuple[VehicleLabel, ...]:
        rig, stage = self.spec.rig, self.stage
        scans = {lidar.name: self._scan(lidar) for lidar in rig.lidars}
        return vehicle_labels(stage.scene.street, stage.tracer, stage.world.pedestrians, rig, scans, self.spec.labels)


class _MeterWork(_FrameWork):
    """A base frame, staged only for its meter's reading. Its results are left to its own task to store."""

    @cached_property
    def stage(self) -> Stage:
        rays = backend(self.recipe, "rays")
        return restage(base_scene(self.recipe, self.frame, self._cast, rays), self.actors, rays)
