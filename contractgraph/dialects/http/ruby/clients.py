"""Faraday, HTTParty, RestClient, http.rb, Excon and Typhoeus."""

from attrs import evolve

from contractgraph.dialects.http.clients import VERBS, HttpClient, Sends
from contractgraph.dialects.http.ruby.rack import words_of
from contractgraph.dialects.rows import Arg, Pick, first, of_step
from contractgraph.dialects.values.common import join
from contractgraph.languages.ruby.lower import BLOCK
from contractgraph.model.facts.http import Join
from contractgraph.model.text import join_paths
from contractgraph.semantics.view import Call, Value

_BY_NAME_METHODS = ("send", "public_send")
_BY_NAME = Sends(_BY_NAME_METHODS, method=Arg(0), url=Arg(1), when=lambda call: call.count > 1)


def _made_with(pick: Pick) -> Pick:
    """From the call that made the receiver."""
    return lambda call: next((pick(made) for made in call.receiver.chain()[:1]), call.nothing)


def _faraday_path(call: Call) -> Value:
    """Return the path that the block gives the request, or else the argument after the verb of `send`."""
    given = words_of(call)[call.name in _BY_NAME_METHODS :]
    return _set_in_block(call.argument(-1), may_yield=not given) or next(iter(given), call.nothing.joined(""))


def _set_in_block(block: Value, *, may_yield: bool, depth: int = 2) -> Value:
    """Return what a block gives `request.url`. It may yield the request to the block of its method's caller."""
    function = block.function
    if function is None:
        return block.any_of(())
    paths = [own.argument(0) for own in function.calls("url")]
    for own in function.calls(BLOCK) if may_yield and depth and not paths else ():
        # Until a caller is assumed, its block is a hole.
        inner = own.callee
        paths.append(inner if inner.is_unknown else _set_in_block(inner, may_yield=True, depth=depth - 1))
    return block.any_of(paths)


def _faraday_base(made: Call) -> Value:
    given = next(iter(words_of(made)), made.nothing)
    url = made.argument(None, "url") or (given.member("url") if given.is_record else given)
    # Faraday keeps the base's last segment, with or without a slash after it.
    return url and url.map_text(lambda text: join_paths(text, "/"))


def _httparty_base(call: Call) -> Value:
    client = call.receiver.type or (None if call.receiver_name == "HTTParty" else call.owner)
    declared = (own for each in (client.lineage() if client else ()) for own in each.calls("base_uri", nested=True))
    return next((own.argument(0) for own in declared if own.count), call.nothing)


def _resource_url(call: Call) -> Value:
    """`Resource.new(url)[path]`. An index that is a literal is a member."""
    resource = call.receiver
    parts = [step.argument(0) for step in resource.chain()]
    member = [] if resource.paths[0].endswith(")") else [resource.joined(resource.name)]
    return join("/", resource.list_of([*parts, *member]))


PLUGINS = (
    HttpClient(
        name="faraday",
        languages=("ruby",),
        requires=("Faraday",),
        objects=("Faraday", "Faraday()", "Faraday.Connection()"),
        base=_made_with(_faraday_base),
        join=Join.RESOLVE,
        sends=(
            Sends(VERBS, url=_faraday_path),
            Sends(("run_request",), method=Arg(0), url=Arg(1)),
            evolve(_BY_NAME, url=_faraday_path),
        ),
    ),
    HttpClient(
        name="httparty",
        languages=("ruby",),
        requires=("HTTParty",),
        objects=("HTTParty", "HTTParty()"),
        base=first(Arg(None, "base_uri"), _httparty_base),
        sends=(Sends(VERBS, when=lambda call: call.count > 0), _BY_NAME),
    ),
    HttpClient(
        name="rest-client",
        languages=("ruby",),
        requires=("RestClient",),
        objects=("RestClient", "RestClient.Request", "RestClient.Request()", "RestClient.Resource()**"),
        sends=(
            Sends(VERBS, url=lambda call: _resource_url(call) if call.receiver.chain() else call.argument(0)),
            Sends(
                ("execute",),
                method=first(_made_with(Arg(None, "method")), Arg(None, "method"), Arg(0, field="method")),
                url=first(_made_with(Arg(None, "url")), Arg(None, "url"), Arg(0, field="url")),
            ),
            _BY_NAME,
        ),
    ),
    HttpClient(
        name="http-rb",
        languages=("ruby",),
        requires=("HTTP.", "HTTP[", "HTTPX"),
        objects=("HTTP", "HTTPX", "HTTP.persistent().<0>"),
        then=(
            "headers",
            "auth",
            "basic_auth",
            "timeout",
            "follow",
            "via",
            "accept",
            "cookies",
            "use",
            "persistent",
            "with",
            "plugin",
            "[]",
        ),
        base=first(of_step("persistent", Arg(0)), of_step("with", Arg(None, "origin"))),
        sends=(Sends(VERBS), Sends(("request",), method=Arg(0), url=Arg(1))),
    ),
    HttpClient(
        name="excon",
        languages=("ruby",),
        requires=("Excon", "Typhoeus"),
        objects=("Excon", "Excon()", "Typhoeus", "Typhoeus.Request"),
        base=_made_with(Arg(0)),
        sends=(
            Sends(VERBS, url=lambda call: call.argument(0, "path") or call.nothing.joined("")),
            Sends(("request",), method=Arg(None, "method"), url=Arg(None, "path")),
        ),
    ),
    HttpClient(
        name="typhoeus-request",
        languages=("ruby",),
        requires=("Typhoeus::Request.new",),
        objects=("Typhoeus",),
        sends=(Sends(("Request",), method=first(Arg(None, "method"), Arg(1, field="method"))),),
    ),
)
