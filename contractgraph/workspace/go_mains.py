"""Splits a Go module that builds several services, and finds the modules that a go.work lets it import."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from contractgraph.model.modules import FileKind, folders_above
from contractgraph.support.graph_search import reachable
from contractgraph.support.paths import basename, below, holds, join, parent, under
from contractgraph.workspace.drafts import Drafts, ModuleDraft, holder
from contractgraph.workspace.images import ImageBuild
from contractgraph.workspace.layout import SourceTree

_TOOL = re.compile(
    r"migrat|seed|(^|[-_])(cli|gen|generate|generator|tools?|client|debug|demo|(load)?test|setup|swagger|bench|linter)($|[-_])"
    r"|(ctl|gen|cli|utils?)$"
)
_ROLES = frozenset(
    {"api", "app", "main", "server", "service", "worker", "consumer", "cron", "job", "jobs", "scheduler"}
    | {"web", "http", "grpc", "rest", "cmd"}
)
_ALL_IN_ONE = re.compile(r"(^|[-_])(all[-_]?in[-_]?one|monolith)$")
_MANY_SERVICES = 4
_IMPORT = re.compile(r'^(?:import)?[ \t]+(?:[\w.]+[ \t]+)?"([^"\n]+)"', re.MULTILINE)


def split_go_mains(layout: SourceTree, drafts: Drafts, images: Sequence[ImageBuild]) -> None:
    names = {
        folder: package.name
        for folder, draft in drafts.items()
        for manifest in draft.manifests
        for package in manifest.publishes
        if package.ecosystem == "go"
    }
    projects = set(drafts)
    for top, name in names.items():
        mains = sorted({parent(path) for path in layout.main_source(top, projects) if layout.is_go_main(path)})
        homes = {main: _home(top, main, mains) for main in mains if not _is_tool(layout, top, main)}
        built = _dockerfiles(layout, top, homes, images) if len(homes) > 1 else {}
        homes = {main: home for main, home in homes.items() if not _runs_the_others(top, main, homes)}
        built = {dockerfile: home for dockerfile, home in built.items() if home in homes.values()}
        homes = _shipped(layout, top, homes, images, set(built.values()))
        # `server` and `worker` are roles of one service, unless each has an image of its own.
        named = {home for home in homes.values() if home != top and basename(home) not in _ROLES}
        if len(named) > 1 or len(set(built.values())) > 1:
            _split(layout, drafts, top, name, homes, set(built.values()))
            for dockerfile, home in built.items():
                drafts[home].also_owns.add(dockerfile)
    folders = {name: folder for folder, name in names.items()}
    for top in names:
        if any(join(folder, "go.work") in layout.tree for folder in folders_above(top)):
            _include_workspace_modules(layout, drafts, top, projects, folders)


def _runs_the_others(top: str, main: str, mains: Collection[str]) -> bool:
    """Return whether a main is the build that has every service in one process, and so is no service of its own.

    It is named so, or it has no name at all: `cmd/main.go`, above the mains of several named services.
    """
    services = [other for other in mains if other != main and basename(other) not in _ROLES]
    if _ALL_IN_ONE.search(basename(below(top, main))):
        return len(services) >= _MANY_SERVICES
    return basename(below(top, main)) == "cmd" and sum(holds(main, other) for other in services) >= _MANY_SERVICES


def _is_tool(layout: SourceTree, top: str, main: str) -> bool:
    """Go by the name. One such as `cachectl` is a command-line client, unless it starts a server."""
    name = basename(below(top, main))
    if "plugins" in below(top, parent(main)).split("/") and f"{main}/Dockerfile" not in layout.tree:
        return True  # A plugin is a `main` package too, which another program loads.
    if name.endswith("ctl"):
        files = (path for path in under(layout.sources, main) if parent(path) == main)
        return not any(".ListenAndServe" in layout.tree.text(path) for path in files)
    return bool(_TOOL.search(name))


def _home(top: str, main: str, mains: Sequence[str]) -> str:
    """Return a main's service folder: `services/orders` for `services/orders/cmd/server`."""
    parts = below(top, main).split("/")
    if "cmd" in parts[1:]:
        home = join(top, "/".join(parts[: parts.index("cmd", 1)]))
        siblings = [basename(other) for other in under(mains, home)]
        if len(siblings) == 1 or all(name in _ROLES or _TOOL.search(name) for name in siblings):
            return home
    return main


def _dockerfiles(
    layout: SourceTree, top: str, homes: Mapping[str, str], images: Sequence[ImageBuild]
) -> dict[str, str]:
    """The Dockerfiles that build exactly one of the mains."""
    mains = {below(top, main): home for main, home in homes.items() if main != top}
    built = {}
    for image in (image for image in images if holds(top, image.folder)):
        named = {mains[word] for word in _paths_in(layout, image) if word in mains}
        # One that copies in a finished binary says which in its own name: `Dockerfile.agent`.
        named = named or {
            home for main, home in mains.items() if basename(main) in basename(image.dockerfile).split(".")
        }
        if image.folder != top and image.folder in homes.values():
            built[image.dockerfile] = image.folder
        elif len(named) == 1:
            built[image.dockerfile] = named.pop()
    return built


def _paths_in(layout: SourceTree, image: ImageBuild) -> set[str]:
    words = re.findall(r"[\w/-]+", layout.tree.text(image.dockerfile))
    return {word.strip("/").removesuffix("/main") for word in words}


def _shipped(
    layout: SourceTree, top: str, homes: dict[str, str], images: Sequence[ImageBuild], imaged: set[str]
) -> dict[str, str]:
    """Where most mains have an image of their own, one that no Dockerfile names is a developer's tool."""
    if len(imaged) < 2 or 2 * len(imaged) <= len(set(homes.values())):
        return homes
    named = {basename(path) for image in images for path in _paths_in(layout, image)}
    return {main: home for main, home in homes.items() if home in imaged or home == top or basename(main) in named}


def _split(layout: SourceTree, drafts: Drafts, top: str, name: str, homes: Mapping[str, str], imaged: set[str]) -> None:
    imports: dict[str, set[str]] = defaultdict(set)
    outside: dict[str, set[str]] = defaultdict(set)
    files = _compiled_files(layout, top)
    for path in files:
        for one in layout.tree.find_all(path, _IMPORT):
            if f"{one}/".startswith(f"{name}/"):
                imports[parent(path)].add(join(top, one[len(name) + 1 :]))
            else:
                outside[parent(path)].add(one)
    reached: dict[str, set[str]] = defaultdict(set)
    for main, home in homes.items():
        reached[home].update(reachable([main], lambda package: imports.get(package, ())))
    for home in [home for home in reached if home not in imaged and _is_all_in_one(home, reached)]:
        del reached[home]
    # A module inside this one is imported by its own name, which is not followed here.
    packages = {folder for folder in map(parent, files) if holder(drafts, folder) == top}
    for home in sorted(reached.keys() - {top}):
        unused = {folder for folder in packages - reached[home] if not holds(home, folder)}
        drafts[home] = ModuleDraft(runnable=True, includes={top}, carved_from=top, never_imports=unused)
    drafts[top].is_remainder = top not in reached
    for home in {top, *reached}:
        drafts[home].imports = {one for package in reached.get(home, ()) for one in outside.get(package, ())}
    # A package goes to the one main that imports it. A shared package inside it goes back to the module.
    users = Counter(package for packages in reached.values() for package in packages)
    owners = {
        package: home if users[package] == 1 else top
        for home, packages in reached.items()
        for package in packages
        if package != top and holder(drafts, package) == top
    }
    for package, home in owners.items():
        if home != next((owners[above] for above in folders_above(parent(package)) if above in owners), top):
            drafts[home].also_owns.add(package)


def _compiled_files(layout: SourceTree, top: str) -> list[str]:
    """List a module's Go files. Generated ones count, since an injector's file may do all of a program's importing."""
    paths = (path for path in under(layout.tree.paths, top) if path.endswith(".go"))
    return [path for path in paths if layout.tree.kind_by_path(path) in (FileKind.OWN, FileKind.GENERATED)]


def _is_all_in_one(home: str, reached: Mapping[str, set[str]]) -> bool:
    """Return True for a main in the folder above the others that runs them all in one process.

    It imports what most of them import. To count it would make all of their code look shared.
    """
    inner = [other for other in reached if other != home and holds(home, other)]
    covered = [other for other in inner if all(holds(other, one) for one in reached[other] - reached[home])]
    return basename(home) == "cmd" and len(covered) > 1 and 2 * len(covered) > len(inner)


def _include_workspace_modules(
    layout: SourceTree, drafts: Drafts, top: str, projects: set[str], folders: Mapping[str, str]
) -> None:
    files = (path for path in layout.main_source(top, projects) if path.endswith(".go"))
    for imported in {one for path in files for one in layout.tree.find_all(path, _IMPORT)}:
        if (name := next((prefix for prefix in folders_above(imported) if prefix in folders), None)) is not None:
            drafts[top].includes.add(folders[name])
