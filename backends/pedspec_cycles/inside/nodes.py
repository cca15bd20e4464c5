"""Shader nodes, written as expressions."""

from __future__ import annotations

from typing import Any


class Wire:
    """A node's output. Arithmetic on it adds nodes."""

    def __init__(self, graph: Graph, socket: Any) -> None:
        self.graph, self.socket = graph, socket

    def __add__(self, other: Any) -> Wire:
        return self.graph.math("ADD", self, other)

    def __sub__(self, other: Any) -> Wire:
        return self.graph.math("SUBTRACT", self, other)

    def __mul__(self, other: Any) -> Wire:
        return self.graph.math("MULTIPLY", self, other)

    def __truediv__(self, other: Any) -> Wire:
        return self.graph.math("DIVIDE", self, other)


class Node:
    def __init__(self, graph: Graph, node: Any) -> None:
        self.graph, self.node = graph, node

    def __getitem__(self, output: int | str) -> Wire:
        return Wire(self.graph, self.node.outputs[output])


class Graph:
    """Fills an emptied node tree. An input is a `Wire`, a number or three numbers."""

    def __init__(self, tree: Any) -> None:
        tree.nodes.clear()
        self._tree = tree

    def add(self, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Node:
        node = self._tree.nodes.new(kind if kind.startswith("Node") else f"ShaderNode{kind}")
        column, row = divmod(len(self._tree.nodes), 4)
        node.location = 300 * column, -320 * row  # for whoever opens the .blend
        for name, value in settings.items():
            setattr(node, name, value)
        for name, value in (inputs or {}).items():
            socket = node.inputs[name]
            if isinstance(value, Wire):
                self._tree.links.new(value.socket, socket)
            elif socket.type in ("RGBA", "VECTOR"):
                three = tuple(value) if _is_vector(value) else (value,) * 3
                socket.default_value = (*three, 1) if socket.type == "RGBA" else three
            else:
                socket.default_value = value
        return Node(self, node)

    def math(self, operation: str, *operands: Any) -> Wire:
        """On each component, if any operand has three."""
        kind = "VectorMath" if any(map(_is_vector, operands)) else "Math"
        node = self.add(kind, dict(enumerate(operands)), operation=operation)
        return node["Value" if operation == "DOT_PRODUCT" else 0]

    def mix(self, first: Any, second: Any, share: Any) -> Wire:
        if _is_vector(first) or _is_vector(second):
            return self.add("Mix", {0: share, 6: first, 7: second}, data_type="RGBA")[2]
        return self.add("Mix", {0: share, 2: first, 3: second})[0]

    def ramp(self, value: Wire, low: Any, high: Any) -> Wire:
        """Smoothly from 0 at `low` to 1 at `high`."""
        return self.add("MapRange", {0: value, 1: low, 2: high}, interpolation_type="SMOOTHSTEP")[0]

    def noise(self, place: Wire, scale: float, detail: float) -> Wire:
        """Around 0.5, in the plane of x and y."""
        inputs = {"Vector": place, "Scale": scale, "Detail": detail, "Roughness": 0.56}
        return self.add("TexNoise", inputs, noise_dimensions="2D")[0]

    def either(self, first: Wire, second: Wire, share: Any) -> Wire:
        """A mix of two shaders. Cycles skips the one that has no share."""
        return self.add("MixShader", {0: share, 1: first, 2: second})[0]


def _is_vector(value: Any) -> bool:
    return value.socket.type in ("RGBA", "VECTOR") if isinstance(value, Wire) else hasattr(value, "__len__")
