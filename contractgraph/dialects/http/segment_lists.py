"""Paths that are given as a list of segments, as in `{path: ["api", "orders", id]}`, for a wrapper to join."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, product

from contractgraph.dialects.http.clients import method_named
from contractgraph.dialects.rows import RowDialect
from contractgraph.model.facts.http import PathText, PathUse
from contractgraph.model.text import Text, join_paths
from contractgraph.model.vocabulary import ContractType, Origin
from contractgraph.semantics.view import CodeView, Value, calls_around, entry_site, together
from contractgraph.support.routes.lookalikes import RESOURCE_WORD

_KEYS = ("path", "url", "endpoint")
_STARTS_OF_AN_API = tuple(f"[{quote}{word}{quote}," for word in ("api", "v1", "v2") for quote in "\"'")
_MAX_PATHS = 6


def _read(view: CodeView) -> Iterator[PathText]:
    # Such a list may also be the way to a field, as in a validator's error. Those never start with `api`.
    is_for_an_api = view.module_contains(*_STARTS_OF_AN_API)
    for key in _KEYS:
        for site, record in view.located_records(key):
            paths = _paths(record.member(key))[:_MAX_PATHS]
            methods = _methods(record) if paths else []
            use = PathUse.SENT if methods or is_for_an_api else PathUse.PASSED
            written = entry_site(record, key) or site
            for url, method in product(paths, methods or [""]):
                yield PathText(site=written, url=url, use=use, method=method, callee=f"lists named {key}")


def _paths(given: Value) -> list[Text]:
    found = []
    for segments in (option.items() for option in given.options() if option.is_list):
        if len(segments) > 1 and RESOURCE_WORD.fullmatch(segments[0].literal or ""):
            found += [join_paths("/", *(part.text() for part in parts)) for parts in together(*segments)]
    return found


def _methods(record: Value) -> list[str]:
    """Return the methods beside the path, in the options around it, or in those that a callback beside it returns."""
    around = (call.argument(0) for call in calls_around(record))
    returned = (entry.function.result() for entry in record.entries().values() if entry.function)
    for options in chain([record], around, returned):
        if method := options.entry("method"):
            return list(filter(None, map(method_named, method.names())))
    return []


PLUGINS = (
    RowDialect(
        name="segment-lists",
        contract_type=ContractType.HTTP,
        origin=Origin.INFERRED,
        languages=("javascript",),
        requires=tuple(f"{key}: [" for key in _KEYS),
        mention=rf"\b(?:{'|'.join(_KEYS)}): \[\s*[\"'][a-z]",
        rows=(_read,),
    ),
)
