"""The data-fetching libraries of front ends: RTK Query, SWR and TanStack Query."""

from collections.abc import Iterator

from attrs import evolve

from contractgraph.dialects.http.clients import requests
from contractgraph.dialects.rows import Calls, http_client
from contractgraph.model.facts.http import Request
from contractgraph.model.text import Text
from contractgraph.model.vocabulary import Origin
from contractgraph.semantics.view import Call, CodeView, Function, Piece, Value, entry_site

_PROBE = "/<path>"
"""A path that is given to a function, to see what it puts before it."""
_SENDERS = ("*fetch", "window.fetch", "axios**", "ky", "ky.**", "superagent**", "@reduxjs/**.fetchBaseQuery()")
_QUERY_PACKAGES = ("@tanstack/*-query.*", "react-query.*")


def _added_base(sender: Function, argument: Piece, nothing: Value) -> Value | None:
    """Return what a function puts before the path that it sends, or None if its result shows no request."""
    result = sender.result(argument)
    for option in (*result.options(), *result.member("data").options()):
        base = nothing
        for step in option.chain():
            given = step.argument(0)
            options = given.entries()
            base = next(filter(None, map(options.get, ("baseUrl", "baseURL", "prefixUrl"))), base)
            url = options.get("url", given)
            if url.is_text and _PROBE in url.text().render() and step.callee.is_a(*_SENDERS):
                return nothing.joined(base or "", url.map_text(_before_probe))
    return None


def _before_probe(url: Text) -> Text:
    index, part = next((i, p) for i, p in enumerate(url.parts) if isinstance(p, str) and _PROBE in p)
    return Text.of(Text(url.parts[:index], url.trail), part.partition(_PROBE)[0])


def _rtk_endpoints(view: CodeView) -> Iterator[Request]:
    for api in view.calls("createApi", "injectEndpoints"):
        endpoints, created = api.argument(0).member("endpoints").function, api.result.step("createApi")
        if endpoints and created and api.result.is_a("@reduxjs/toolkit**/query**"):
            base = _rtk_base(created)
            for endpoint in endpoints.calls("query", "mutation", "infiniteQuery"):
                yield from _rtk_requests(endpoint, base)


def _rtk_requests(endpoint: Call, base: Value) -> Iterator[Request]:
    options = endpoint.argument(0).entries()
    described = []
    if query := options.get("query", endpoint.nothing).function:
        described.append((endpoint, query.result()))
    # The fourth parameter of a `queryFn` is the base query.
    elif (own := options.get("queryFn", endpoint.nothing).function) and len(own.parameters) == 4:
        described += [(call, call.argument(0)) for call in own.calls(own.parameters[3].name)]
    for call, description in described:
        for option in description.options():
            if url := option.member("url") if option.is_record else option:
                found = requests(call, option.entries().get("method", "GET"), url, base)
                # With its line in `via`, the path is known to be read, and is not taken for a call of its own.
                written = entry_site(option, "url")
                via = (written,) if written and written != call.site else ()
                yield from (evolve(request, via=(*request.via, *via)) for request in found)


def _rtk_base(created: Call) -> Value:
    given = created.argument(0).member("baseQuery")
    if given.function and (base := _added_base(given.function, given.record_of({"url": _PROBE}), created.nothing)):
        return base
    # A function that wraps the base query, to refresh a token say, makes it in its own file.
    made = given.function.code.calls("fetchBaseQuery") if given.function else given.chain()
    return next(filter(None, (step.argument(0).member("baseUrl") for step in made)), created.nothing)


def _default_sender(call: Call, provider: str, key: str) -> Function | None:
    """Return the function that the app sets for every hook, in the options of a provider, if it sets only one."""
    found = {}
    for code in call.nothing.code.mentioning(provider, key):
        for options in code.records(key):
            # The options of one query have its key too.
            if options.entry("queryKey") is None and (function := options.member(key).function):
                found[function.site] = function
    return found.popitem()[1] if len(found) == 1 else None


def _swr_request(call: Call) -> Iterator[Request]:
    """Read a key for a fetcher that is set for the whole app. One that is passed in is followed like any function."""
    if not call.callee.is_a("swr", "swr/immutable") or (call.count > 1 and not call.argument(1).is_record):
        return
    own = call.argument(1).entry("fetcher")
    fetcher = own.function if own else _default_sender(call, "SWRConfig", "fetcher")
    base = _added_base(fetcher, _PROBE, call.nothing) if fetcher else None
    given = call.argument(0)
    for key in (given.function.result() if given.function else given).options():
        if base is not None:
            yield from requests(call, "GET", key, base) if not key.is_list else ()
        elif key.is_text and key.text().render("").startswith(("/", "http")):
            yield from requests(call, "GET", key, origin=Origin.NAME_HEURISTIC)


def _keyed_query(call: Call) -> Iterator[Request]:
    """A query with no function of its own goes to the client's default one, which takes the key for the path."""
    options = call.argument(0)
    key = options.entry("queryKey")
    if key is None or options.entry("queryFn") is not None or not call.callee.is_a(*_QUERY_PACKAGES):
        return
    sender = _default_sender(call, "defaultOptions", "queryFn")
    context = options.record_of({"queryKey": options.list_of([_PROBE])})
    base = _added_base(sender, context, call.nothing) if sender else None
    # Some senders join the items of a longer key, and others take only the first.
    if base is not None and len(key.items()) == 1:
        yield from requests(call, "GET", key.items()[0], base)


PLUGINS = (
    http_client("rtk-query", "javascript", _rtk_endpoints, requires=("createApi", "injectEndpoints")),
    http_client(
        "swr",
        "javascript",
        Calls(("useSWR", "useSWRImmutable"), _swr_request),
        requires=("useSWR",),
        origin=Origin.NAME_HEURISTIC,
    ),
    http_client(
        "tanstack-query",
        "javascript",
        Calls(("useQuery", "useSuspenseQuery"), _keyed_query),
        requires=tuple(f"queryKey: [{quote}/" for quote in "\"'`"),
    ),
)
