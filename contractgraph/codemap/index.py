"""All files' symbols and relations, joined and ready to be looked up."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cache

from contractgraph.codemap.dispatch import Dispatch, Supply, structural_overrides
from contractgraph.codemap.rows import CallRow, FileRows
from contractgraph.languages.catalog import language_of
from contractgraph.model.diagnostics import Skipped
from contractgraph.model.modules import Module, ModuleIndex
from contractgraph.model.sites import Site
from contractgraph.model.symbols import Certainty, Relation, RelationKind, Symbol, SymbolKind, UnresolvedCall, file_of
from contractgraph.support.graph_search import reachable


class SymbolIndex:
    def __init__(
        self,
        files: Sequence[FileRows],
        modules: Sequence[Module],
        supplies: Iterable[Supply],
        is_test: Callable[[str], bool],
        skipped: Iterable[Skipped],
        left_out: Container[str] = (),
    ) -> None:
        """`left_out` are the source files that were not read, since no walk gets to them."""
        self._left_out = left_out
        self.imports_left_out: set[tuple[str, str]] = set()
        """Each file that leads to one of those, with that one."""
        self.bases_left_out: set[str] = set()
        """Those that hold a base class or an overridden method."""
        self.skipped = tuple(skipped)
        """The files that could not be read in full."""
        self.modules = ModuleIndex(modules)
        self.is_test = cache(is_test)
        self.module_of = cache(lambda path: module.path if (module := self.modules.owner(path)) else "")
        self.symbols: Mapping[str, Symbol] = {symbol.id: symbol for file in files for symbol in file.symbols}
        self.in_file: Mapping[str, Sequence[Symbol]] = {file.path: file.symbols for file in files}
        self.named: dict[str, list[Symbol]] = defaultdict(list)
        for symbol in self.symbols.values():
            self.named[symbol.name].append(symbol)
        self.relations: list[Relation] = []
        self.unresolved: list[UnresolvedCall] = []
        self._in_sight = {module.path: {module.path, *module.uses} for module in modules}
        self._leaving: dict[str, list[Relation]] = defaultdict(list)
        self._arriving: dict[str, list[Relation]] = defaultdict(list)
        self._dispatch = Dispatch(self, supplies)
        self._add(relation for file in files for relation in file.relations)
        self._add(dict.fromkeys(structural_overrides(self)))
        for file in files:
            self._add(dict.fromkeys(relation for call in file.calls for relation in self._relations_of(call)))

    def runs(self, call: Relation) -> list[Relation]:
        """The call, once for each function that it can run: what a container binds, or else every override."""
        return self._dispatch.runs(call)

    def callers(self, function: str) -> list[Relation]:
        """The calls that can run a function, also through a method that it overrides."""
        named = self.closure(function, RelationKind.OVERRIDES, upwards=True)
        calls = (call for method in named for call in self.arriving(method, RelationKind.CALLS))
        return [
            run
            for call in calls
            for run in ([call] if call.target == function else self.runs(call))
            if run.target == function
        ]

    def leaving(self, symbol: str, *kinds: RelationKind) -> list[Relation]:
        """In the order of the code."""
        return sorted((r for r in self._leaving.get(symbol, ()) if r.kind in kinds), key=lambda r: r.line)

    def arriving(self, symbol: str, *kinds: RelationKind) -> list[Relation]:
        return [relation for relation in self._arriving.get(symbol, ()) if relation.kind in kinds]

    def enclosing(self, site: Site) -> Symbol | None:
        """The innermost function around a line, or else its type or file. Decorators count as their declaration's."""
        around = (
            symbol
            for symbol in self.in_file.get(site.file, ())
            if symbol.kind is not SymbolKind.FIELD
            and (symbol.decorated_from or symbol.site.line) <= site.line <= symbol.end_line
        )
        return max(around, key=lambda s: (s.kind is SymbolKind.FUNCTION, s.site.line, -s.end_line), default=None)

    def outwards(self, symbol: Symbol) -> Iterator[Symbol]:
        yield symbol
        if symbol.parent:
            yield from self.outwards(self.symbols[symbol.parent])

    def closure(self, symbol: str, kind: RelationKind, *, upwards: bool = False) -> list[str]:
        """The symbol, then all that leads to it (with `upwards`, that it leads to), nearest first."""
        if upwards:
            return reachable([symbol], lambda one: (r.target for r in self._leaving.get(one, ()) if r.kind is kind))
        return reachable([symbol], lambda one: (r.source for r in self._arriving.get(one, ()) if r.kind is kind))

    def in_sight(self, path: str) -> set[str]:
        """The folders of a file's module and of those that it uses."""
        return self._in_sight.get(self.module_of(path), {""})

    def share_a_process(self, path: str, other: str) -> bool:
        """Whether some module includes both files."""
        pair = {self.module_of(path), self.module_of(other)}
        return len(pair) == 1 or any(pair <= included for included in self._in_sight.values())

    def _relations_of(self, call: CallRow) -> Iterable[Relation]:
        left_out = [target for target, _ in call.targets if self._is_left_out(call.source, target)]
        if found := [relation for relation in call.relations() if self._can_run(relation.target)]:
            return found
        if call.is_outside or left_out:
            return ()
        if guessed := guess(call, self):
            return (guessed,)
        self.unresolved.append(UnresolvedCall(call.source, call.line, call.name))
        return ()

    def _is_left_out(self, source: str, target: str) -> bool:
        if target in self.symbols or file_of(target) not in self._left_out:
            return False
        self.imports_left_out.add((file_of(source), file_of(target)))
        return True

    def _can_run(self, target: str) -> bool:
        """An interface's field can, if some class implements it as a method."""
        symbol = self.symbols.get(target)
        return symbol is not None and (symbol.kind is not SymbolKind.FIELD or target in self._arriving)

    def _add(self, relations: Iterable[Relation]) -> None:
        for relation in relations:
            if self._is_left_out(relation.source, relation.target):
                if relation.kind in (RelationKind.EXTENDS, RelationKind.OVERRIDES):
                    self.bases_left_out.add(file_of(relation.target))
            elif relation.target in self.symbols:
                self.relations.append(relation)
                self._leaving[relation.source].append(relation)
                self._arriving[relation.target].append(relation)


_MAX_NAMESAKES = 50
_BUILT_IN = re.compile(
    r"to_?(?:s|h|a|string|json|list|array|dict|lower\w*|upper\w*)|valueof|(?:get)?hashcode|compareto|foreach"
    r"|(?:last)?indexof|(?:starts?|ends?)_?with\??|is_?empty|addall|containskey|(?:add|remove)eventlistener",
    re.IGNORECASE,
)
"""What the languages' own objects answer to."""


def guess(call: CallRow, index: SymbolIndex) -> Relation | None:
    """The one visible method that has the name and takes the arguments, or the one that all such override."""
    namesakes = index.named.get(call.name, ())
    if not call.on_object or len(namesakes) > _MAX_NAMESAKES or is_one_word(call.name):
        return None
    if not namesakes or _BUILT_IN.fullmatch(call.name):
        return None
    caller = file_of(call.source)
    members = [s for s in namesakes if s.parent and index.symbols[s.parent].kind is SymbolKind.TYPE]
    in_sight = [symbol for symbol in members if _is_in_sight(symbol.site.file, caller, index)]
    roots = [symbol for symbol in in_sight if not index.leaving(symbol.id, RelationKind.OVERRIDES)]
    if len(roots) != 1 or roots[0].kind is not SymbolKind.FUNCTION or not _takes(roots[0], call.arguments):
        return None
    return Relation(call.source, call.line, RelationKind.CALLS, roots[0].id, Certainty.GUESS, roots[0].parent)


def is_one_word(name: str) -> bool:
    """Such a name, as `get` or `close`, is as likely to be a library's, and so is never guessed."""
    return name.isalpha() and name[1:].islower()


def _is_in_sight(path: str, caller: str, index: SymbolIndex) -> bool:
    theirs, ours = language_of(path), language_of(caller)
    if not (theirs and ours and theirs.name == ours.name) or (index.is_test(path) and path != caller):
        return False
    return index.module_of(path) in index.in_sight(caller)


def _takes(method: Symbol, count: int) -> bool:
    return count <= len(method.parameters) or any(name.startswith("*") for name in method.parameters)
