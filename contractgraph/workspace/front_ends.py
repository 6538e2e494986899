"""Finds a front end that keeps its package.json at the top of a repository, beside the manifest of the server."""

from __future__ import annotations

import re

from contractgraph.catalog.frameworks import FRONT_END_PACKAGE
from contractgraph.languages.suffixes import SCRIPTS
from contractgraph.support.paths import basename, join, parent, under
from contractgraph.workspace.drafts import Drafts, ModuleDraft
from contractgraph.workspace.layout import SourceTree
from contractgraph.workspace.manifests.base import Manifest

_FOLDERS = ("frontend", "front-end", "client", "web", "webapp", "ui")
_BUNDLER_SETTINGS = re.compile(r"package\.json|(?:vite|vue|webpack|rspack|rsbuild|proxy)[\w.-]*\.conf\w*\.\w+")
_MIN_FILES = 10
"""Fewer are a few scripts for the server's pages, and no application."""


def has_front_end_framework(manifest: Manifest) -> bool:
    return any(FRONT_END_PACKAGE.fullmatch(row.name) for row in manifest.dependencies)


def split_front_end(layout: SourceTree, drafts: Drafts) -> None:
    """Give the package.json, and the bundler's settings, to the one folder that holds the application."""
    root = layout.tree.root
    server = drafts.get(root)
    if server is None or all(manifest.ecosystem == "npm" for manifest in server.manifests):
        return
    manifests = [manifest for manifest in server.manifests if manifest.ecosystem == "npm"]
    if not any(map(has_front_end_framework, manifests)):
        return
    folders = [folder for name in _FOLDERS if _holds_application(layout, drafts, folder := join(root, name))]
    if len(folders) != 1:
        return
    settings = {path for path in layout.files if parent(path) == root and _BUNDLER_SETTINGS.fullmatch(basename(path))}
    drafts[folders[0]] = ModuleDraft(manifests, runnable=True, also_owns=settings)
    server.manifests = [manifest for manifest in server.manifests if manifest.ecosystem != "npm"]


def _holds_application(layout: SourceTree, drafts: Drafts, folder: str) -> bool:
    if folder in drafts or under(sorted(drafts), folder):
        return False
    sources = list(layout.main_source(folder, drafts))
    scripts = [path for path in sources if path.endswith(SCRIPTS)]
    return len(scripts) >= _MIN_FILES and 10 * len(scripts) >= 9 * len(sources)
