"""A backend's options as a dataclass, from which its declaration takes their JSON Schemas. It imports nothing heavy."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from types import UnionType
from typing import Any, Literal, Self, get_args, get_origin

from pedspec.errors import InputError

_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}


def option(default: Any, description: str, **rules: Any) -> Any:
    """`rules` are JSON Schema's keywords; a tuple's hold for each of its items. None is no default."""
    return field(default=default, metadata={"description": description, "rules": rules})


@dataclass(frozen=True)
class BackendOptions:
    """Each field of a subclass is an `option`."""

    @classmethod
    def schemas(cls) -> dict[str, Any]:
        return {
            each.name: {"description": each.metadata["description"], **_schema(each.type, each.metadata["rules"])}
            | ({"default": list(each.default)} if isinstance(each.default, tuple) else {})
            | ({"default": each.default} if type(each.default) in _TYPES else {})
            for each in fields(cls)
        }

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        import msgspec

        try:
            return msgspec.convert({**vars(cls()), **given}, cls, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"an option of the backend is wrong: {error}") from None


def _schema(kind: Any, rules: Mapping[str, Any]) -> dict[str, Any]:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return _schema(parts[0], rules)
    if origin is tuple:
        return {"type": "array", "items": _schema(parts[0], rules), "minItems": len(parts), "maxItems": len(parts)}
    return {"enum": list(parts)} if origin is Literal else {"type": _TYPES[kind], **rules}
