"""Finds the organisation's own packages among vendored code, which is otherwise skipped.

Say `github.com/acme/shop` vendors `github.com/acme/kit`. The kit's clients make the shop's requests, so they are
followed like generated code: a call there counts only through a line of the shop that leads to it.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from contractgraph.model.modules import FileKind, Package, folders_above
from contractgraph.support.paths import join, under
from contractgraph.workspace.manifests.base import Manifest
from contractgraph.workspace.tree import Tree

_SHARED_HOSTS = frozenset({"github.com", "gitlab.com", "bitbucket.org", "codeberg.org", "gitee.com", "gopkg.in"})
_MAX_FILES = 500
"""A larger package is a product in its own right, such as a cloud's SDK, and stays skipped."""


def follow_vendored_packages(tree: Tree, manifests: Sequence[Manifest]) -> None:
    """Mark each own package that `go mod vendor` or Composer has copied in as code to follow."""
    folders = set()
    for manifest in manifests:
        for package in _own_dependencies(manifest):
            # One with a path is in the repository itself, and is read there.
            if package.path is None and (vendor := _vendor_folder(tree, manifest)) is not None:
                folders.add(join(vendor, package.name))
    for folder in sorted(folders):
        if 0 < len(under(tree.paths, folder)) <= _MAX_FILES:
            tree.declare(folder, FileKind.GENERATED)


def admit_linked_packages(tree: Tree, manifests: Sequence[Manifest]) -> bool:
    """Count as own code each own package that a manifest names by a path, such as `./third_party/kit`.

    Return whether there is one. Its manifest is then yet to be read.
    """
    paths = {package.path for manifest in manifests for package in _own_dependencies(manifest)}
    folders = sorted(path for path in paths if path and tree.kind_by_path(f"{path}/") is FileKind.VENDORED)
    for folder in folders:
        tree.declare(folder, FileKind.OWN)
    return bool(folders)


def _own_dependencies(manifest: Manifest) -> Iterator[Package]:
    owners = {_organisation(package) for package in manifest.publishes} - {None}
    for package in manifest.dependencies if owners else ():
        if not package.development and _organisation(package) in owners:
            yield package


def _organisation(package: Package) -> str | None:
    """Return the part of a name that says whose it is: `github.com/acme`, `go.acme.com`, `@acme` or `acme`."""
    first, *rest = package.name.lower().split("/")
    if not rest or package.ecosystem not in ("go", "npm", "composer"):
        return None
    return f"{first}/{rest[0]}" if first in _SHARED_HOSTS else first


def _vendor_folder(tree: Tree, manifest: Manifest) -> str | None:
    if manifest.ecosystem == "composer":
        return join(manifest.folder, "vendor")
    # The modules of a Go workspace share one, beside their go.work.
    folders = folders_above(manifest.folder) if manifest.ecosystem == "go" else ()
    return next((join(folder, "vendor") for folder in folders if join(folder, "vendor/modules.txt") in tree), None)
