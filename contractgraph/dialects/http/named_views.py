"""Views that a project's own decorator registers by a bare name, as `@route("refund")` in `class OrderView` does.

The decorator builds the path, most often from the class's name or from a flag such as `internal=True`. That is only a
guess, so these are routes only if calls that nothing else answers fit them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from contractgraph.dialects.http.path_callees import callee_of
from contractgraph.dialects.http.routers import methods_of
from contractgraph.dialects.rows import DialectKind
from contractgraph.model.facts.http import PathText, PathUse
from contractgraph.model.text import Text, join_paths
from contractgraph.model.vocabulary import ContractType, Origin
from contractgraph.semantics.view import Call, Class, CodeView
from contractgraph.support.words import words

_DECORATORS = ("route", "Route", "endpoint", "Endpoint")
_NAME = re.compile(r"[A-Za-z][\w-]+")
_KINDS_OF_CLASS = frozenset({"view", "views", "controller", "handler", "resource"})
_START = Text.unknown("the decorator builds the start of the path")


def _read(view: CodeView) -> Iterator[PathText]:
    for owner in view.classes():
        for decorator in (one for function in owner.methods() for one in function.decorators()):
            if decorator.name in _DECORATORS and decorator.callee.function:
                yield from _possible_routes(decorator, owner)


def _possible_routes(decorator: Call, owner: Class) -> Iterator[PathText]:
    flags = [name for name, value in decorator.keywords.items() if value.constant is True]
    group = flags[0] if flags else "_".join(word for word in words(owner.name) if word not in _KINDS_OF_CLASS)
    for name in filter(_NAME.fullmatch, decorator.argument(0).literals()) if group else ():
        for method in methods_of(decorator.argument(None, "method", "methods"), default=("",)):
            url = join_paths(_START, group, name)
            yield PathText(
                site=decorator.site, url=url, use=PathUse.DECLARED, method=method, callee=callee_of(decorator)
            )


PLUGINS = (
    DialectKind(ContractType.HTTP, Origin.INFERRED)(
        "named-views", "python javascript", _read, requires=tuple(f"@{name}(" for name in _DECORATORS)
    ),
)
