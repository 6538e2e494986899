"""Finds the organisation's own packages among vendored code, which is otherwise skipped.

Say `github.com/acme/shop` vendors `github.com/acme/kit`. The kit's clients make the shop's requests, so they are
followed like generated code: a call there counts only through a line of the shop that leads to it.
"""

from __future__ import annotations

from collections.abc import Sequence

from attrs import evolve

from contractgraph.model.modules import FileKind, folders_above, own_packages
from contractgraph.support.paths import join, under
from contractgraph.workspace.manifests.base import Manifest
from contractgraph.workspace.tree import Tree

_MAX_FILES = 500
"""A larger package is a product in its own right, such as a cloud's SDK, and stays skipped."""


def with_vendored_packages(tree: Tree, manifest: Manifest) -> Manifest:
    """Follow each own package that `go mod vendor` or Composer has copied in, and note that in the manifest."""
    followed = set()
    for package in own_packages(manifest.dependencies, manifest.publishes):
        # One with a path is in the repository itself, and is read there.
        if package.path is None and (vendor := _vendor_folder(tree, manifest)) is not None:
            folder = join(vendor, package.name)
            if 0 < len(under(tree.paths, folder)) <= _MAX_FILES:
                tree.declare(folder, FileKind.GENERATED)
                followed.add(package)
    dependencies = (evolve(one, vendored=True) if one in followed else one for one in manifest.dependencies)
    return evolve(manifest, dependencies=tuple(dependencies))


def admit_linked_packages(tree: Tree, manifests: Sequence[Manifest]) -> bool:
    """Count as own code each own package that a manifest names by a path, such as `./third_party/kit`.

    Return whether there is one. Its manifest is then yet to be read.
    """
    paths = {package.path for one in manifests for package in own_packages(one.dependencies, one.publishes)}
    folders = sorted(path for path in paths if path and tree.kind_by_path(f"{path}/") is FileKind.VENDORED)
    for folder in folders:
        tree.declare(folder, FileKind.OWN)
    return bool(folders)


def _vendor_folder(tree: Tree, manifest: Manifest) -> str | None:
    if manifest.ecosystem == "composer":
        return join(manifest.folder, "vendor")
    # The modules of a Go workspace share one, beside their go.work.
    folders = folders_above(manifest.folder) if manifest.ecosystem == "go" else ()
    return next((join(folder, "vendor") for folder in folders if join(folder, "vendor/modules.txt") in tree), None)
