"""What a stage's results depend on besides the spec: its code and data, and its backends."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import metadata, util
from pathlib import Path

from pedspec.backend import registry
from pedspec.backend.declaration import Backend, Kind
from pedspec.digest import digest
from pedspec.engine.keys.code import module_file, reachable
from pedspec.model.spec import BackendChoice, Spec
from pedspec.world.assets.library import asset_versions

_PACKAGE = Path(__file__).parents[2]
_OWN = {"pedspec": _PACKAGE}
# These call every stage. What they import counts for all stages, unless it is some stage's own.
_HUBS = ("worker/tasks.py", "worker/scenes.py", "worker/people.py")
# These only name, keep and time results.
_PLUMBING = (
    *("backend/registry.py", "costs/ledger.py", "store/files.py"),
    *("keys/devices.py", "keys/recipe.py", "keys/versions.py"),
)
# Where each stage starts. All that these import, and the data files that they name, count too.
_SOURCES = {
    "texture": ("people/face_*",),
    "body": ("people/**/*", "scene/materials.*", "scene/mesh.py", "worker/heads.py", "worker/imports.py", "assets/*"),
    "scene": (
        *("layout/*", "planner/parties.py", "spec/bands.py", "scene/**/*"),
        *("sensors/geometry.py", "sensors/views.py", "sensors/t*.py", "*/lens.py"),
    ),
    "camera": ("sensors/imaging.py", "sensors/bloom.py", "sensors/p*.py", "spec/calibration/axes.py"),
    "lidar": ("sensors/lidar*.py",),
    "labels": ("sensors/label*.py", "sensors/frame_labels.py"),
    "dense": ("sensors/dense.py", "sensors/classes.yaml"),
    "export": (
        *("dataset/**/*", "export/*", "formats/**/*", "planner/**/*", "report/**/*", "sources/*"),
        *("compiler/*", "run/*", "worker/*"),
    ),
}
KIND_OF_STAGE: dict[str, Kind] = {"texture": "texture", "body": "asset", "scene": "rays", "camera": "camera"}


def choices(spec: Spec) -> dict[Kind, BackendChoice]:
    """The backends that a spec runs on."""
    chosen: dict[Kind, BackendChoice] = {
        "texture": spec.textures,
        "asset": BackendChoice("anny", {}),
        "rays": BackendChoice("numba", {}),
    }
    if spec.rig.cameras:
        chosen["camera"] = spec.render
    return chosen


def code_versions(spec: Spec) -> dict[str, str]:
    """By stage. They are the same on every machine that has the same pedspec and backends."""
    chosen = choices(spec)
    backends = {
        stage: backend_version(kind, chosen[kind].backend) for stage, kind in KIND_OF_STAGE.items() if kind in chosen
    }
    return {stage: digest(_core_version(stage), backends.get(stage)) for stage in _SOURCES}


def stage_versions(spec: Spec) -> dict[str, str]:
    chosen = choices(spec)
    versions = code_versions(spec)
    for stage, kind in KIND_OF_STAGE.items():
        if choice := chosen.get(kind):
            backend = registry.find(kind, choice.backend)
            files = {name: hash_tree(path) for name, path in option_paths(backend, choice).items()}
            options = {**choice.options, **files}
            versions[stage] = digest(versions[stage], libraries(backend.requires), options)
    for stage, version in asset_versions(spec.assets).items():
        versions[stage] = digest(versions[stage], version)
    return versions


@cache
def libraries(modules: tuple[str, ...]) -> dict[str, str]:
    return {module: found.version for module in modules for found in metadata.distributions(name=module)}


def option_paths(backend: Backend, choice: BackendChoice) -> Mapping[str, Path]:
    """The options that name a file or folder. Its content counts, and not where it lies."""
    return {
        name: Path(value)
        for name, value in choice.options.items()
        if value and backend.options[name].get("format") == "path"
    }


def hash_tree(path: Path) -> str:
    return _hash_files(path, [path, *path.rglob("*")])


@cache
def stage_files() -> dict[str, set[Path]]:
    """The files of pedspec's own that each stage runs on."""
    plumbing = {_PACKAGE / name for name in _PLUMBING}
    files = {
        stage: reachable((path for glob in globs for path in _PACKAGE.glob(glob)), _OWN)
        for stage, globs in _SOURCES.items()
    }
    claimed = plumbing.union(*(own for stage, own in files.items() if stage != "export"))
    shared = reachable((_PACKAGE / name for name in _HUBS), _OWN, without=claimed)
    shared |= reachable([_PACKAGE / "streams.py"], _OWN)
    files["export"].add(_PACKAGE / "__init__.py")  # for the version number
    return {stage: own | shared for stage, own in files.items()}


@cache
def _core_version(stage: str) -> str:
    return _hash_files(_PACKAGE, stage_files()[stage])


@cache
def backend_version(kind: Kind, name: str) -> str:
    backend = registry.find(kind, name)
    factory = backend.factory.partition(":")[0]
    module = util.find_spec(factory.partition(".")[0])
    assert module and module.origin, "its declaration was loaded from this package"
    code = Path(module.origin).parent if module.submodule_search_locations else Path(module.origin)
    packages = {**_OWN, module.name: code}
    used = reachable([module_file(factory, packages) or code], packages, {_PACKAGE / name for name in _PLUMBING})
    borrowed = (path for path in used if path.is_relative_to(_PACKAGE))
    return digest(backend.version, hash_tree(code), _hash_files(_PACKAGE, borrowed))


def _hash_files(root: Path, paths: Iterable[Path]) -> str:
    total = hashlib.sha256()
    for path in sorted(paths):
        name = path.relative_to(root)
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in name.parts):
            with path.open("rb") as file:
                total.update(name.as_posix().encode() + hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()
