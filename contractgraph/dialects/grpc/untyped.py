"""Calls that may be RPCs, on objects that are not known to be stubs.

In `deps.orders.GetOrder(pb.GetOrderRequest())`, only the names say that the call is an RPC. Whether one is meant is
decided later, when the methods of every server are at hand.
"""

import re
from collections.abc import Iterator

from contractgraph.dialects.rows import RowDialect
from contractgraph.model.facts.grpc import PossibleRpc
from contractgraph.model.vocabulary import ContractType, Origin
from contractgraph.semantics.view import Call, CallForm, CodeView
from contractgraph.support.words import squash, words

_REQUEST = re.compile(r"\b([A-Z]\w+?)Req(?:uest)?\b")
_STUB_WORDS = frozenset({"stub", "client", "grpc", "rpc"})


def _possible_rpcs(view: CodeView) -> Iterator[PossibleRpc]:
    requested = {squash(name) for name in _REQUEST.findall(view.source)}
    for call in view.calls():
        if call.form is not CallForm.CALL or not call.receiver_name or not call.count_with_keywords:
            continue
        method = call.name.removesuffix("Async")
        is_on_stub = not _STUB_WORDS.isdisjoint(words(call.receiver_name))
        if (is_on_stub or squash(method) in requested) and not call.callee.function:
            request = _request(call, method)
            if request or (is_on_stub and call.callee.is_unknown):
                fact = PossibleRpc(site=call.site, method=method, receiver=call.receiver_name, request=request)
                yield from view.credited(fact, call)


def _request(call: Call, method: str) -> str:
    """Return the API path of an argument's type, if that is named after the method."""
    for argument in call.arguments[:2]:
        for path in argument.paths:
            for name in _REQUEST.finditer(path):
                if squash(name[1]) == squash(method):
                    return path[: name.end()].lstrip("~")
    return ""


PLUGINS = (
    RowDialect(
        name="grpc-untyped",
        contract_type=ContractType.GRPC,
        origin=Origin.INFERRED,
        languages=("csharp", "go", "javascript", "jvm", "php", "python", "ruby", "rust"),
        requires=("pb", "proto", "Proto", "grpc", "Grpc", "stub.", "Stub."),
        # `pb-2` is a class of a style sheet.
        mention=r"pb2?\b(?!-)|[pP]roto(?:s|buf)?\b|[gG]rpc|[sS]tub\.",
        rows=(_possible_rpcs,),
    ),
)
