"""Names that Nuxt, or unplugin-auto-import, puts in scope in every file of an app."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from contractgraph.languages.javascript.manifests import dependency_names, join
from contractgraph.languages.language import Layout

_TOOLS = frozenset({"nuxt", "nuxt3", "nitropack", "unplugin-auto-import"})
_EXPORTING = re.compile(r"(?:src/|app/)?(?:composables|utils|stores|shared/utils|server/utils)/.*\.[jt]s")
_EXPORT = re.compile(rb"^export\s+(?:(?:async\s+)?function|const|let|class)\s+([\w$]+)|^export default\b", re.MULTILINE)


def auto_imported(name: str, origin: str, layout: Layout) -> Sequence[str]:
    """Return the file that exports a name to `origin`. Code for the server and for the browser each has its own."""
    root = layout.module_of(origin).path
    server, shared = join(root, "server") + "/", join(root, "shared") + "/"
    for path in layout.cached(_exporters, root).get(name, ()):
        if path.startswith(shared) or path.startswith(server) == origin.startswith(server):
            return (path,)
    return ()


def has_auto_imports(path: str, layout: Layout) -> bool:
    return bool(layout.cached(_exporters, layout.module_of(path).path))


def _exporters(layout: Layout, root: str) -> Mapping[str, Sequence[str]]:
    found = defaultdict(list)
    if not _TOOLS.isdisjoint(layout.cached(dependency_names, root)):
        for path in layout.visible(join(root, "index.js")):
            if path.startswith(root) and _EXPORTING.fullmatch(path.removeprefix(root).lstrip("/")):
                for name in _EXPORT.findall(layout.read(path) or b""):
                    found[name.decode() or _named_for(path)].append(path)
    return found


def _named_for(path: str) -> str:
    """The default export of `use-bins.ts` is `useBins`."""
    stem = posixpath.splitext(posixpath.basename(path))[0]
    return re.sub(r"-(\w)", lambda dashed: dashed[1].upper(), stem)
