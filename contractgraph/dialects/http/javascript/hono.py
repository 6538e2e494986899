"""Hono, its typed client, Elysia and itty-router."""

from collections.abc import Iterable

from contractgraph.dialects.http.clients import VERBS, requests
from contractgraph.dialects.http.routers import Handles, HttpRouter, Mounts, ScopedRouter
from contractgraph.dialects.rows import Arg, Calls, Pick, typed_client
from contractgraph.model.facts.http import Request
from contractgraph.model.vocabulary import Origin
from contractgraph.semantics.view import Call, Value

_HANDLES = (*VERBS, "all")


def _path(call: Call) -> Value:
    """With no path of its own, a handler takes that of the one before it in the chain."""
    steps = (step.argument(0) for step in (call, *call.receiver.chain()[::-1]) if step.name in _HANDLES)
    return next((given for given in steps if given.is_text or (given.is_unknown and not given.chain())), call.nothing)


def _described(field: str) -> Pick:
    def picked(call: Call) -> Value:
        given = call.argument(0)
        made = given.step("createRoute")
        return (made.argument(0) if made else given).member(field)

    return picked


_CLIENT = "hono/client.hc()"
_SENDS = tuple(f"${verb}" for verb in VERBS)


def _client_request(call: Call) -> Iterable[Request]:
    """The client writes a path as members: `client.posts[":id"].$get()`."""
    members = next((path.removeprefix(_CLIENT) for path in call.receiver.paths if path.startswith(_CLIENT)), None)
    made = call.receiver.step("hc")
    if members is None or made is None:
        return ()
    path = call.nothing.joined(members.removesuffix(".index").replace(".", "/") or "/")
    return requests(call, call.name[1:].upper(), path, made.argument(0), origin=Origin.TYPED_CLIENT)


PLUGINS = (
    HttpRouter(
        name="hono",
        languages=("javascript",),
        requires=("Hono",),
        apps=("hono**.Hono()", "@hono/zod-openapi.OpenAPIHono()", "hono/factory.createFactory().createApp()"),
        prefixes={"basePath": Arg(0)},
        then=(*_HANDLES, "on", "use", "route", "openapi", "onError", "notFound"),
        handles=(
            Handles(_HANDLES, path=_path, min_arguments=1),
            Handles(("on",), path=Arg(1), methods=Arg(0), min_arguments=3),
            Handles(("openapi",), path=_described("path"), methods=_described("method")),
        ),
        mounts=(Mounts(("route",), child=Arg(1), prefix=Arg(0)),),
    ),
    ScopedRouter(
        name="elysia",
        languages=("javascript",),
        requires=("elysia",),
        apps=("elysia.Elysia()", "elysia()"),
        prefixes={"Elysia": Arg(0, field="prefix"), "group": Arg(0)},
        then=(*_HANDLES, "use", "guard", "derive", "decorate", "state", "model", "macro", "resolve", "on*"),
        callbacks=("group", "guard"),
        handles=(Handles(_HANDLES, handler=Arg(1), min_arguments=2),),
        mounts=(Mounts(("use",), child=Arg(0), takes_others=True),),
    ),
    HttpRouter(
        name="itty-router",
        languages=("javascript",),
        requires=("itty-router",),
        apps=("itty-router.*Router()",),
        prefixes=dict.fromkeys(("Router", "AutoRouter", "IttyRouter"), Arg(0, field="base")),
        then=_HANDLES,
        # `all` mostly adds middleware.
        handles=(Handles(VERBS, min_arguments=2),),
    ),
    typed_client("hono-client", "javascript", Calls(_SENDS, _client_request), requires=("hono/client",), calls=_SENDS),
)
