"""Messages inside one process: a mediator or an event bus picks the handler by the message's class."""

from __future__ import annotations

import re
from collections.abc import Iterator

from attrs import frozen

from contractgraph.codemap.flow.wiring import Move, Wiring
from contractgraph.codemap.naming import symbol_id
from contractgraph.codemap.reading import EveryLanguage
from contractgraph.languages.ir import CONSTRUCTOR
from contractgraph.model.extracts import facts_in
from contractgraph.model.flows import Way
from contractgraph.model.symbols import Certainty, Dispatched, RelationKind, Symbol, file_of
from contractgraph.semantics.sources import Sources
from contractgraph.semantics.view import Class, CodeView, Function

_INTERFACES = ("IRequestHandler", "INotificationHandler", "ICommandHandler", "IQueryHandler", "ApplicationListener")
_ANNOTATIONS = ("EventListener", "TransactionalEventListener", "CommandHandler", "QueryHandler", "EventsHandler")
_METHODS = frozenset({"Handle", "HandleAsync", "handle", "execute", "onApplicationEvent"})


@frozen
class MessageReader(EveryLanguage):
    """MediatR and its like, Spring's application events, Axon and NestJS's CQRS."""

    name: str = "messages"
    filenames: tuple[str, ...] = ()
    requires: tuple[str, ...] = (*_INTERFACES, *(f"@{name}" for name in _ANNOTATIONS))

    def extract(self, view: CodeView) -> Iterator[Dispatched]:
        for owner in view.classes():
            for method in owner.methods():
                for message in _messages(owner, method):
                    yield Dispatched(
                        site=method.site, handler=symbol_id(method.scope), message=symbol_id(message.scope)
                    )


def _messages(owner: Class, method: Function) -> list[Class]:
    is_entry = method.name in _METHODS
    mark = method.decorator(*_ANNOTATIONS) or (owner.decorator(*_ANNOTATIONS) if is_entry else None)
    if not mark and not (is_entry and any(name in _INTERFACES for names in owner.base_names for name in names)):
        return []
    named = [item.type for argument in mark.arguments for item in argument.items()] if mark else []
    return list(filter(None, named)) or list(filter(None, (each.type.type for each in method.parameters[:1])))


def _headers(wiring: Wiring, services: set[str]) -> Iterator[tuple[Symbol, set[str]]]:
    """Each handler of a route, with the words before its body."""
    is_shared = not services.isdisjoint(wiring.scanned.libraries)
    for entry in (entry for entry in wiring.entries if is_shared or entry.service in services):
        for _, there in wiring.after(wiring.start(entry.id)):
            if handler := wiring.index.symbols.get(there.node):
                lines = wiring.scanned.text(handler.site.file).split("\n")[handler.site.line - 1 : handler.end_line]
                yield handler, set(re.findall(r"\w+", re.split(r"\{\s|=>", "\n".join(lines), maxsplit=1)[0]))


def dispatching(sources: Sources, wiring: Wiring) -> Iterator[Move]:
    """Whatever makes a message or takes it as a request's body is taken to send it, maybe wrapped or queued."""
    index = wiring.index
    facts = facts_in(sources.run(MessageReader()), Dispatched)
    headers = dict(_headers(wiring, {wiring.scanned.service(fact.site.file) for fact in facts})) if facts else {}
    for fact in facts:
        wiring.message_files[fact.handler].append(file_of(fact.message))
        if fact.handler not in index.symbols or fact.message not in index.symbols:
            continue
        name = index.symbols[fact.message].name
        for handler in (handler for handler, words in headers.items() if name in words and handler.id != fact.handler):
            yield Move(handler.id, fact.handler, Way.DISPATCHES, handler.site, Certainty.HEURISTIC)
        for message in map(index.symbols.__getitem__, index.closure(fact.message, RelationKind.EXTENDS)):
            members = (each for each in index.in_file[message.site.file] if each.parent == message.id)
            for maker in (message, *(each for each in members if each.name == CONSTRUCTOR)):
                for call in index.arriving(maker.id, RelationKind.CALLS):
                    if index.symbols[call.source].name != CONSTRUCTOR or call.receiver == message.id:
                        yield Move(call.source, fact.handler, Way.DISPATCHES, call.site, Certainty.HEURISTIC)
