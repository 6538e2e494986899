"""Reads the aliases that a bundler's config gives to folders. The config is code, so only their usual form is read."""

import posixpath
import re

from contractgraph.languages.javascript.manifests import Patterns, join
from contractgraph.languages.language import Layout

_CONFIG = re.compile(r"(?:vite|webpack|vue|craco|rspack|rsbuild|svelte|babel)(?:\.\w+)*\.config(?:\.\w+)+|\.babelrc")
_TABLE = re.compile(r"""\balias["']?\s*:\s*(?:\{(?P<record>[^{}]*)\}|\[(?P<list>[^\[\]]*)\])""")
_STRING = r"""["'`][^"'`\n]*["'`]"""
_TARGET = rf"(?P<target>{_STRING}|[\w.]+\((?:[^()\n]|\([^()\n]*\))*\))"
_ENTRY = re.compile(rf"""["']?(?P<name>[\w@~#$/-]+)["']?\s*:\s*{_TARGET}""")
_ITEM = re.compile(rf"""find\s*:\s*["'](?P<name>[^"']+)["']\s*,\s*replacement\s*:\s*{_TARGET}""")


def bundler_aliases(layout: Layout, root: str) -> Patterns:
    """Return the aliases in the configs of a package's own folder."""
    patterns: dict[str, list[str]] = {}
    for path in layout.files_in(root):
        source = layout.read(path) if _CONFIG.fullmatch(posixpath.basename(path)) else None
        for table in _TABLE.finditer((source or b"").decode(errors="replace")):
            for entry in _ENTRY.finditer(table["record"]) if table["record"] else _ITEM.finditer(table["list"] or ""):
                if (target := _folder(entry["target"])) is not None:
                    name = entry["name"].rstrip("/")
                    patterns[name], patterns[f"{name}/*"] = [join(root, target)], [join(join(root, target), "*")]
    return patterns


def _folder(expression: str) -> str | None:
    """Return the path in `"./src"` or `resolve(__dirname, "src")`. A plain name is that of another package."""
    parts = [quoted[1:-1] for quoted in re.findall(_STRING, expression)]
    if not parts or not (expression.endswith(")") or parts[0].startswith((".", "/"))):
        return None
    return "/".join(parts).lstrip("/")
