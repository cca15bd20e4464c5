"""What a stage's results depend on besides the spec: its code and data, its libraries, its backend and its assets."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from importlib import metadata, util
from pathlib import Path

import pedspec
from pedspec.backend import registry
from pedspec.backend.declaration import Backend
from pedspec.model.digest import digest
from pedspec.model.spec import BackendChoice, Spec
from pedspec.model.stages import CAMERA_MODEL_BACKEND, SHARED_CODE, STAGES, Kind
from pedspec.world.assets.files import fingerprint

_PACKAGE = Path(pedspec.__file__).parent
# Where a module is not named after its distribution. Asking `importlib` would take longer than an unchanged compile.
_DISTRIBUTIONS = {
    "cv2": ("opencv-python-headless", "opencv-python", "opencv-contrib-python-headless", "opencv-contrib-python"),
    "PIL": ("pillow",),
    "sklearn": ("scikit-learn",),
    "ultralytics": ("ultralytics-opencv-headless", "ultralytics"),
}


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
    backends = {kind: backend_version(kind, choice.backend) for kind, choice in choices(spec).items()}
    plug_ins = {name: stage.backend and backends.get(stage.backend) for name, stage in STAGES.items()}
    plug_ins["camera"] = plug_ins["camera"] and digest(
        plug_ins["camera"], backend_version("camera", CAMERA_MODEL_BACKEND)
    )
    plug_ins["export"] = digest(format_versions(spec))
    return {
        name: digest(code_version(*SHARED_CODE), code_version(*stage.code), plug_ins[name])
        for name, stage in STAGES.items()
    }


def format_versions(spec: Spec) -> dict[str, str]:
    """A hash of the code of each third party's format that it names."""
    named = (*spec.exports, *(source.format for source in spec.sources))
    modules = {name: registry.format_entry(name).module for name in named}
    return {name: _package_version(module) for name, module in modules.items() if not registry.is_own(module)}


def stage_versions(spec: Spec) -> dict[str, str]:
    chosen, versions = choices(spec), code_versions(spec)
    for name, stage in STAGES.items():
        inputs: list[object] = [libraries(stage.libraries)]
        if stage.backend in chosen:
            choice = chosen[stage.backend]
            backend = registry.find(stage.backend, choice.backend)
            files = {option: hash_tree(path) for option, path in option_paths(backend, choice).items()}
            inputs += [libraries(backend.requires), {**choice.options, **files}]
        # Where an asset lies, and its terms, change no result.
        assets = (asset for asset in spec.assets if asset.kind in stage.assets)
        inputs += [replace(one, path=fingerprint(one), licence="", commercial=False, origin="") for one in assets]
        versions[name] = digest(versions[name], inputs)
    return versions


def libraries(modules: Iterable[str]) -> dict[str, str]:
    """The versions of those that are installed."""
    return {module: version for module in modules if (version := _library_version(module))}


@cache
def _library_version(module: str) -> str:
    found = (each for name in _DISTRIBUTIONS.get(module, (module,)) for each in metadata.distributions(name=name))
    return " ".join(dict.fromkeys(each.version for each in found))


def option_paths(backend: Backend, choice: BackendChoice) -> Mapping[str, Path]:
    """The options that name a file or folder. Its content counts, and not where it lies."""
    return {
        name: Path(value)
        for name, value in choice.options.items()
        if value and backend.options[name].get("format") == "path"
    }


@cache
def code_version(*paths: str) -> str:
    """Of these files and folders of pedspec's own."""
    return digest([hash_tree(_PACKAGE / path) for path in paths])


@cache
def backend_version(kind: Kind, name: str) -> str:
    backend = registry.find(kind, name)
    return digest(backend.version, _package_version(backend.factory.partition(":")[0]))


@cache
def prepared_version(module: str) -> str:
    """Of all that this module's `prepared` functions may build with."""
    code = code_version("model", "streams.py", "world", "backend/face_layout.py", "backend/prepared.py")
    own = code, libraries(("numpy", "cv2"))
    return digest(own, None if module.partition(".")[0] == "pedspec" else _package_version(module))


@cache
def _package_version(inside: str) -> str:
    module = util.find_spec(inside.partition(".")[0])
    assert module and module.origin, "a declaration was loaded from this package"
    return hash_tree(Path(module.origin).parent if module.submodule_search_locations else Path(module.origin))


def hash_tree(root: Path) -> str:
    """Of a file, or of a folder's files and their names."""
    total = hashlib.sha256()
    for path in sorted([root, *root.rglob("*")]):
        name = path.relative_to(root)
        if not any(part.startswith((".", "__pycache__")) for part in name.parts) and path.is_file():
            with path.open("rb") as file:
                total.update(name.as_posix().encode() + hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()
