"""The tests to run for a change."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from attrs import evolve

from contractgraph.change.comparison import Comparison
from contractgraph.change.sides import ContractName
from contractgraph.codemap.code_map import CodeMap
from contractgraph.codemap.edits import is_source
from contractgraph.codemap.suites.search import SuiteSearch
from contractgraph.model.changes import Change
from contractgraph.model.contracts import IN_PROCESS_TYPES
from contractgraph.model.errors import UnknownNameError
from contractgraph.model.suites import Selection
from contractgraph.model.symbols import is_named_function
from contractgraph.model.wording import count, some

_PROSE = (".md", ".mdx", ".rst", ".adoc", ".txt", ".png", ".jpg", ".svg", ".gif")


def tests_for(comparison: Comparison, changes: Sequence[Change]) -> Selection:
    """Those that get to the edited code, to an operation that changed, or to a consumer that is hit."""
    system, edited = comparison.after.system, sorted(comparison.edits.files)
    if system._sources is None or not comparison.edits.are_known:
        return Selection(notes=("none can be named: that needs the source of both states",))
    files = [file for file in edited if is_source(file)]
    others = [file for file in edited if file not in files and not file.endswith(_PROSE)]
    unmapped = (f"no test can be tied to the lines of {some(others)}",) if others else ()
    if not files and not any(change.type for change in changes):
        return Selection(notes=unmapped or (("none: no code was edited",) if edited else ()))
    hit = [one for change in changes for one in change.consumers if one.is_hit]
    places = {*files, *(site.file for one in hit for site in (one.site, *one.reads) if is_source(site.file))}
    search = SuiteSearch(system.code, places, {change.service for change in changes if change.type})
    code = search.code
    own = [
        s
        for file in files
        for lines in comparison.edits.touched(file)
        for s in code.symbols_in(file, lines[0], lines[-1])
    ]
    targets = [*(symbol.id for symbol in own), *_affected(comparison, changes, code), *_earlier_tests(comparison, code)]
    found = search.tests(*dict.fromkeys(targets)) if targets else Selection()
    untested = [
        symbol.name for symbol in dict.fromkeys(own) if symbol.id in found.untested and is_named_function(symbol)
    ]
    notes = [*found.notes, *unmapped]
    if skipped := [" > ".join(filter(None, one.test.names)) for one in found.tests if one.test.is_skipped]:
        notes.append(f"marked as skipped, so they won't run: {some(skipped)}")
    if not found.tests:
        notes.insert(0, "none can be named: no test is seen to reach the edited code or its consumers")
    elif untested:
        notes.insert(0, f"no test is seen to reach {count(len(untested), 'edited function')}: {some(untested)}")
    return evolve(found, notes=tuple(notes))


def _affected(comparison: Comparison, changes: Sequence[Change], code: CodeMap) -> Iterator[str]:
    after = comparison.after
    for change in changes:
        for consumer in (one for one in change.consumers if one.is_hit):
            for site in (consumer.site, *consumer.reads):
                yield from (symbol.id for symbol in code.symbols_in(site.file, site.line, site.line))
        for key in (change.key, *change.other_keys) if change.type not in IN_PROCESS_TYPES else ():
            providers = after.providers.get(ContractName(change.service, change.type, key), ())
            yield from (one.id for one in providers if _knows(code, one.id))


def _earlier_tests(comparison: Comparison, code: CodeMap) -> Iterator[str]:
    """A test of an operation that is gone no longer gets anywhere, so only the earlier state shows it."""
    gone = [one for name, all in comparison.gone.items() for one in all if name.type not in IN_PROCESS_TYPES]
    if not gone:
        return
    earlier = SuiteSearch(comparison.before.system.code, (), {one.service for one in gone})
    if known := [one.id for one in gone if _knows(earlier.code, one.id)]:
        yield from (one.test.id for one in earlier.tests(*known).tests if _knows(code, one.test.id))


def _knows(code: CodeMap, id: str) -> bool:
    with suppress(UnknownNameError):
        return bool(code._ids(id))
    return False
