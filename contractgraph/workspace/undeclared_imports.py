"""Finds the users of a package that no manifest names, because a Makefile, an image or a workspace installs it."""

import re
from collections import Counter
from collections.abc import Iterator

from contractgraph.languages.imports import javascript_modules, python_modules
from contractgraph.languages.suffixes import SCRIPTS
from contractgraph.support.paths import basename, below, holds, join, parent, suffix
from contractgraph.workspace.drafts import Drafts
from contractgraph.workspace.layout import SourceTree

_LIBRARY_FOLDERS = ("libs", "libraries")
"""A package in one of these may be imported, even if it has an image or a script of its own."""


def share_imported_packages(layout: SourceTree, drafts: Drafts) -> None:
    """Make each such package a library of the modules that import it by its name."""
    declared = {row.name for draft in drafts.values() for one in draft.manifests for row in one.dependencies}
    offered = [
        (name, folder)
        for folder, draft in drafts.items()
        if not draft.runnable or basename(parent(folder)) in _LIBRARY_FOLDERS
        for name in _import_names(folder, layout, drafts, declared)
    ]
    counts = Counter(name for name, _ in offered)
    libraries = {name: folder for name, folder in offered if counts[name] == 1}
    for user, draft in drafts.items() if libraries else ():
        sources = list(layout.main_source(user, drafts))
        # A module's own file or folder of that name comes first.
        own = {name for path in sources for name in _top_level_names(user, path, layout)}
        wanted = {name for name, folder in libraries.items() if name not in own and not holds(folder, user)}
        for path in sources:
            imported = _imported(path, layout, wanted)
            draft.includes.update(libraries[name] for name in imported)
            wanted -= imported


def _top_level_names(module: str, path: str, layout: SourceTree) -> Iterator[str]:
    """Yield the parts of a path that an import could start with. What lies in a Python package is not among them."""
    folder = module
    for part in below(module, path).split("/"):
        yield part.removesuffix(".py")
        folder = join(folder, part)
        if join(folder, "__init__.py") in layout.tree:
            return


def _import_names(folder: str, layout: SourceTree, drafts: Drafts, declared: set[str]) -> Iterator[str]:
    for package in (package for manifest in drafts[folder].manifests for package in manifest.publishes):
        if package.name in declared:
            continue
        if package.ecosystem == "npm" and package.name.startswith("@"):
            yield package.name
        elif package.ecosystem == "pypi":
            for path in layout.main_source(folder, drafts):
                if basename(path) == "__init__.py" and below(folder, path).removeprefix("src/").count("/") == 1:
                    yield basename(parent(path))


def _imported(path: str, layout: SourceTree, names: set[str]) -> set[str]:
    """Return those of the top-level packages that a file imports."""
    is_python = suffix(path) == ".py"
    if not names or not (is_python or suffix(path) in SCRIPTS):
        return set()
    if not layout.tree.find_all(path, re.compile("|".join(map(re.escape, sorted(names))))):
        return set()
    text = layout.tree.text(path)
    if is_python:
        return names & {module.partition(".")[0] for module in python_modules(text)}
    return names & {"/".join(module.split("/")[:2]) for module in javascript_modules(text)}
