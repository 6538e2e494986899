"""Net::HTTP."""

from collections.abc import Iterator

from contractgraph.dialects.http.clients import VERBS, method_named, requests
from contractgraph.dialects.rows import Calls, http_client
from contractgraph.model.facts.http import Request
from contractgraph.model.text import Text
from contractgraph.semantics.view import Call, Value

# The star keeps a bare `HTTP`, which is another library, from fitting.
_MODULE = "Net*.HTTP"
_CONNECTIONS = (
    f"{_MODULE}()",
    f"{_MODULE}.start()",
    f"{_MODULE}.start().<0>",
    f"{_MODULE}().start().<0>",
    f"{_MODULE}.Persistent()",
)
_NAMES = (*VERBS, "get_response", "post_form", "request_get", "request_post", "request", "send_request")


def _read(call: Call) -> Iterator[Request]:
    verb = method_named(call.name) or "GET"
    if call.receiver.is_a(_MODULE):
        by_host = verb == "GET" and call.argument(1).is_text
        yield from _sent(call, verb, call.argument(int(by_host)), _origin(call, 2) if by_host else None)
    elif call.receiver.is_a(*_CONNECTIONS):
        base = _origin(call.receiver.chain()[0], 1) if call.receiver.chain() else None
        if call.name == "request":
            yield from _prepared(call, base)
        elif call.name == "send_request":
            yield from _sent(call, call.argument(0), call.argument(1), base)
        else:
            yield from _sent(call, verb, call.argument(0), base)
    elif call.name == "request":
        # The connection isn't known, but the request says what it is.
        yield from _prepared(call, None) if call.argument(0).is_a(f"{_MODULE}.*()") else ()


def _prepared(call: Call, base: Value | None) -> Iterator[Request]:
    for request in call.argument(0).options():
        made = next(iter(request.chain()), None)
        if request.is_a(f"{_MODULE}.const_get()**"):
            # `Net::HTTP.const_get(verb.capitalize).new(uri)`.
            yield from _sent(request.chain()[-1], request.chain()[0].argument(0), request.chain()[-1].argument(0), base)
        elif made is not None and request.is_a(f"{_MODULE}.*()"):
            yield from _sent(made, method_named(request.name) or "*", made.argument(0), base)
        else:
            yield from _sent(call, "*", request, base)


def _sent(call: Call, method: Value | str, url: Value, base: Value | None) -> Iterator[Request]:
    """The path of a parsed URI is the whole URI, which needs no base."""
    is_path = all(text.render().startswith("/") for text in url.texts())
    return requests(call, method, url, base if is_path else None)


def _origin(call: Call, port_position: int) -> Value:
    """The host of a parsed URI already has its scheme and port, and so may a setting."""
    port = call.argument(port_position).text()
    has_port = bool(port.literal) or any(hole.is_setting for hole in port.holes())

    def completed(host: Text) -> Text:
        if "://" in host.render() or (host.sole_hole and not has_port):
            return host
        return Text.of("http://", host, *((":", port) if has_port else ()))

    return call.argument(0).map_text(completed)


PLUGINS = (
    http_client(
        "ruby-net-http",
        "ruby",
        Calls(_NAMES, _read, where=lambda call: call.receiver_name and call.count),
        requires=("Net::HTTP",),
        calls=("request",),
    ),
)
