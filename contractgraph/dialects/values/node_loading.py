"""Modules that Node loads by listing a folder, as many servers load their routes."""

from __future__ import annotations

import posixpath

from contractgraph.model.text import Hole, Text
from contractgraph.semantics.hooks import Result, Returns, Row
from contractgraph.semantics.view import Call, Value

_MAX_FILES = 200


def _relative(path: Text) -> str | None:
    """Return a path that starts at `__dirname`, as one that starts with a dot."""
    first = path.parts[0] if path.parts else None
    rest = Text(path.parts[1:]).literal if isinstance(first, Hole) and first.name == "__dirname" else None
    return None if rest is None else f"./{rest.lstrip('/')}"


def _listed(call: Call) -> Result:
    relative, code = _relative(call.argument(0).text()), call.nothing.code
    if relative is None or call.count > 1:
        return None
    folder = posixpath.normpath(posixpath.join("/", posixpath.dirname(code.path), relative)).rstrip("/") + "/"
    paths = (f"/{file.path}" for file in code.sources())
    names = sorted({path.removeprefix(folder).partition("/")[0] for path in paths if path.startswith(folder)})
    return call.nothing.list_of(names) if 0 < len(names) <= _MAX_FILES else None


def _required(call: Call) -> Result:
    def module(path: Value) -> Value:
        name = _relative(path.text()) or path.literal or ""
        return path.imported(name) if name.startswith(".") and path.code.locate(name) else call.nothing

    return call.argument(0).map_options(module) or None


def _base_name(call: Call) -> Result:
    suffix = call.argument(1).literal or ""
    if any(text.literal is None for text in call.argument(0).texts()) or (call.count > 1 and not suffix):
        return None
    return call.argument(0).map_text(lambda path: Text.of(posixpath.basename(path.render()).removesuffix(suffix)))


ROWS: tuple[Row, ...] = (
    Returns(("fs.readdirSync", "fs/promises.readdir", "fs.promises.readdir"), _listed),
    Returns(("require",), _required),
    Returns(("path.basename",), _base_name),
)
