"""The first code to run on a node. It is sent whole, since the node may have another pedspec or none."""

import pickle
from pathlib import Path


def find_fault(version: str, expected: bytes, marker: str) -> str | None:
    try:
        import pedspec

        if pedspec.__version__ != version:
            return f"it has pedspec {pedspec.__version__}, and this machine has {version}. Install one on every node."
        from pedspec.backend.nodes import check_node
        from pedspec.errors import PedspecError

        recipe, code = pickle.loads(expected)
    except Exception as error:
        return f"it cannot load pedspec {version} ({type(error).__name__}: {error}). Install it where Ray runs."
    try:
        check_node(recipe, code, Path(marker))
    except (PedspecError, OSError) as error:
        return str(error)
    return None
