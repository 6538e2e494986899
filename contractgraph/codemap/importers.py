"""Which files import a file, told from their text alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set

from contractgraph.languages.catalog import language_of
from contractgraph.semantics.project import Project
from contractgraph.support.graph_search import reachable


class Importers:
    """Knows the imports of some files and of all that they load. A language is searched only if asked about."""

    def __init__(self, projects: Sequence[Project]) -> None:
        self._projects = projects
        self._imports: dict[str, set[str]] = {}
        self._importers: dict[str, list[str]] = defaultdict(list)

    def are_known_for(self, path: str) -> bool:
        """Whether the file's text names every module whose code it can use."""
        language = language_of(path)
        return any(language and language.needs_imports(path, one) for one in self._projects if path in one.tree)

    def of(self, paths: Iterable[str], among: Set[str]) -> set[str]:
        """Return the paths and all that imports them, directly or not. Only `among` and what it loads count."""
        paths = list(paths)
        languages = set(map(_family, paths))
        loaded = self.loaded_by(path for path in among if _family(path) in languages)
        return loaded.intersection(reachable(paths, self._importers.__getitem__))

    def loaded_by(self, paths: Iterable[str]) -> set[str]:
        """Return the paths and all that they import, directly or not."""
        return set(reachable(paths, self.imports_of))

    def imports_of(self, path: str) -> set[str]:
        if path not in self._imports:
            self._imports[path] = set(self._imported_by(path)) if self.are_known_for(path) else set()
            for other in self._imports[path]:
                self._importers[other].append(path)
        return self._imports[path]

    def _imported_by(self, path: str) -> Iterator[str]:
        language = language_of(path)
        for project in self._projects:
            if language and path in project.tree:
                for name in language.imported_modules((project.read(path) or b"").decode(errors="replace")):
                    yield from filter(language_of, language.locate(name, path, project))


def _family(path: str) -> str:
    language = language_of(path)
    return language.name if language else ""
