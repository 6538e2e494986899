"""Guzzle, Laravel's `Http` and Symfony's HttpClient."""

import re
from collections.abc import Iterator

from contractgraph.dialects.http.clients import VERBS, HttpClient, Sends
from contractgraph.dialects.rows import BY_FILENAME, Arg, Pick, first, http_client, of_step
from contractgraph.dialects.values.php import container_text
from contractgraph.model.facts.http import ClientBase, Join
from contractgraph.model.sites import Site
from contractgraph.model.vocabulary import Origin
from contractgraph.semantics.view import Call, CodeView, Value
from contractgraph.support.formats import read_yaml

_BASE = ("base_uri", "base_url")
_PENDING = (
    "with*",
    "as*",
    "accept*",
    "baseUrl",
    "timeout",
    "connectTimeout",
    "retry",
    "throw*",
    "attach",
    "contentType",
    "bodyFormat",
    "async",
    "when",
    "maxRedirects",
    "sink",
)
_FACADE = "Illuminate.Support.Facades.Http"


def _of_message(pick: Pick) -> Pick:
    """From the PSR-7 request that is sent."""

    def picked(call: Call) -> Value:
        made = call.argument(0, "request").step("Request", "createRequest")
        return pick(made) if made else call.argument(0, "request")

    return picked


def _guzzle_base(made: Call) -> Value:
    """Options that are merged in from elsewhere are taken to give none."""
    options = made.argument(0, "config")
    return made.nothing if options.is_record and options.entries().keys().isdisjoint(_BASE) else options.member(*_BASE)


def _laravel_base(call: Call) -> Value:
    """`Http::billing()` starts from what the macro of that name returns."""
    chain = call.receiver.chain()
    if chain and not call.receiver.step("baseUrl"):
        macros = (own for code in call.nothing.code.mentioning("Http", "macro") for own in code.calls("macro"))
        bodies = (own.argument(1).function for own in macros if own.argument(0).literal == chain[0].name)
        chain = [*(step for body in bodies if body for step in body.result().chain()), *chain]
    given = (
        step.argument(0) if step.name == "baseUrl" else step.argument(0).member(*_BASE)
        for step in reversed(chain)
        if step.name in ("baseUrl", "withOptions")
    )
    return next(filter(None, given), call.nothing)


def _scoped_clients(view: CodeView) -> Iterator[ClientBase]:
    """Symfony hands a scoped client to the parameter that has its name."""
    for name, client in read_yaml(view.source)["framework"]["http_client"]["scoped_clients"].items():
        if base := client["base_uri"]:
            parameter = re.sub(r"[._-](\w)", lambda found: found[1].upper(), name)
            yield ClientBase(
                site=Site(view.path, base.line), client=f"symfony:{parameter}", url=container_text(base.text)
            )


PLUGINS = (
    HttpClient(
        name="guzzle",
        languages=("php",),
        requires=("GuzzleHttp\\", "Psr\\Http\\Client", "Http\\Client\\HttpClient"),
        objects=(
            *("GuzzleHttp.Client()", "GuzzleHttp.ClientInterface()"),
            *("Psr.Http.Client.ClientInterface()", "Http.Client.HttpClient()"),
        ),
        base=of_step("Client", _guzzle_base),
        join=Join.RESOLVE,
        sends=(
            Sends((*VERBS, *(f"{verb}Async" for verb in VERBS)), url=Arg(0, "uri")),
            Sends(("request", "requestAsync"), method=Arg(0, "method"), url=Arg(1, "uri")),
            Sends(
                ("send", "sendAsync", "sendRequest"),
                method=_of_message(Arg(0, "method")),
                url=_of_message(Arg(1, "uri")),
            ),
        ),
    ),
    HttpClient(
        name="laravel-http",
        languages=("php",),
        requires=("Http::", "Illuminate\\Http\\Client"),
        objects=(
            _FACADE,
            f"{_FACADE}.*()",
            f"{_FACADE}.pool().<0>",
            *(f"Illuminate.Http.Client.{name}()" for name in ("PendingRequest", "Factory", "Pool")),
        ),
        then=_PENDING,
        base=_laravel_base,
        sends=(Sends(VERBS), Sends(("send",), method=Arg(0, "method"), url=Arg(1, "url"))),
    ),
    HttpClient(
        name="symfony-http-client",
        languages=("php",),
        requires=("HttpClient\\",),
        objects=(
            "Symfony.Contracts.HttpClient.HttpClientInterface()",
            "Symfony.Component.HttpClient.HttpClient.create*()",
            "Symfony.Component.HttpClient.*HttpClient()",
        ),
        then=("withOptions",),
        base=first(of_step(("create", "withOptions"), Arg(0, field=_BASE)), of_step("createForBaseUri", Arg(0))),
        clients=lambda call: (f"symfony:{call.receiver_name}",),
        join=Join.RESOLVE,
        sends=(Sends(("request",), method=Arg(0, "method"), url=Arg(1, "url")),),
    ),
    http_client(
        "symfony-scoped-clients",
        BY_FILENAME,
        _scoped_clients,
        requires=("scoped_clients",),
        filenames=("config/packages/*.y*ml",),
        origin=Origin.INSTANCE_BASE,
    ),
)
