"""Finds where an SDK's client was made, and the base URL that it was given."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from contractgraph.catalog import import_roots
from contractgraph.dialects.vendors.paths import SdkPath
from contractgraph.semantics.view import Call, CallForm, Value

BASE_MEMBERS = ("BaseURL", "baseURL", "base_url", "api_base", "uri_base", "Endpoint", "BaseEndpoint", "ServiceURL")

_BASE = re.compile(
    r"(?:with|set)?(?:base(?:url|uri|path|endpoint)|(?:openai|anthropic)?api(?:base|baseurl|url)|uribase"
    r"|endpoint(?:url|override)?|serviceurl)"
)
_CLIENT = re.compile(
    r"(?:client(?:with\w*)?|resource|factory|embeddings|newfromconfig|newsession\w*)(?:new|builder|fromenv|create)?$"
)
_NO_CLIENT = re.compile(
    r"(?:Command|Request|Input|Options|Config\w*|Credentials|Error|Exception|Endpoint|Upload|Handler|Agent|Runner"
    r"|Stream|Signer)$"
)
_MAX_DEPTH = 3


def makes_a_client(call: Call, vendor_id: str, ecosystem: str) -> bool:
    """By its name alone. JavaScript's clients are also named after their services, as `new S3()` is."""
    if ecosystem == "npm" and call.form is CallForm.NEW and not _NO_CLIENT.search(call.spelling):
        return True
    if _names_a_client(call.spelling, vendor_id):
        return True
    # In Ruby a bare name is a method, and no alias of a class. To resolve it would parse many files.
    is_own_method = ecosystem == "gem" and call.form is CallForm.CALL and "." not in call.spelling
    return not is_own_method and _names_a_client(call.name, vendor_id)


@lru_cache(maxsize=20_000)
def _names_a_client(name: str, vendor_id: str) -> bool:
    return _plain(name).endswith(_plain(vendor_id)) or _CLIENT.search(_plain(name)) is not None


def client_steps(call: Call, callee: SdkPath) -> list[Call]:
    """The calls that made the client that this call makes or uses. Empty if they weren't seen."""
    steps = _making(call.callee) or [call]
    first = steps[0]
    if not makes_a_client(first, callee.vendor.id, callee.ecosystem):
        return _handed_client(first, callee)
    is_builder = _plain(first.name).endswith(("builder", "factory"))
    return [*steps, call, *call.following()] if is_builder else [first]


def _handed_client(call: Call, callee: SdkPath) -> list[Call]:
    """A helper works through the client that it is given: `getSignedUrl(client, ...)`, `new Upload({client})`."""
    records = (value.entries() for value in call.arguments[:1] if value.is_record)
    given = (*call.arguments[:1], *(entries["client"] for entries in (call.keywords, *records) if "client" in entries))
    roots = tuple(root.removesuffix("*") for root in import_roots(callee.vendor, callee.ecosystem))
    firsts = (
        step for value in given if any(path.startswith(roots) for path in value.paths) for step in _making(value)[:1]
    )
    return [step for step in firsts if makes_a_client(step, callee.vendor.id, callee.ecosystem)][:1]


def _making(value: Value) -> list[Call]:
    return next(filter(None, (option.chain() for option in value.options())), [])


def given_bases(steps: Iterable[Call], depth: int = _MAX_DEPTH) -> Iterator[Value]:
    for step in steps:
        if _is_base(step.name):
            yield from step.arguments[:1]
            continue
        yield from _in_entries(step.keywords, depth)
        for argument in step.arguments:
            yield from _in_options(argument, depth)


def _in_entries(entries: dict[str, Value], depth: int) -> Iterator[Value]:
    for key, value in entries.items():
        if not _is_base(key):
            yield from _in_options(value, depth)
        elif value:
            yield value


def _in_options(given: Value, depth: int) -> Iterator[Value]:
    """Options come as a record, as an object that was made or changed, or as calls such as `WithBaseURL(...)`."""
    for value in given.items() if depth and not given.is_text else ():
        if value.is_record:
            yield from _in_entries(value.entries(), depth - 1)
        elif chain := value.chain():
            yield from given_bases(chain, depth - 1)
            for name in filter(value.code.mentions, BASE_MEMBERS):
                yield from value.assigned(name)


def _is_base(name: str) -> bool:
    return _BASE.fullmatch(_plain(name)) is not None


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
