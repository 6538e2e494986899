"""Axum."""

from contractgraph.dialects.http.clients import VERBS
from contractgraph.dialects.http.routers import Handles, HttpRouter, Mounts
from contractgraph.dialects.rows import Arg
from contractgraph.semantics.view import Call, Value

_ROUTERS = ("axum.Router", "axum.routing.Router", "aide.axum.ApiRouter", "utoipa_axum.router.OpenApiRouter")
_REGISTRATIONS = ("route", "api_route", "api_route_with", "route_service")


def _verb_steps(call: Call) -> list[Call]:
    """`get(list).post(create)`, and their forms that take a service or a description."""
    return [step for step in call.argument(1).chain() if step.name.partition("_")[0] in VERBS]


def _methods(call: Call) -> Value:
    return call.nothing.list_of(step.name for step in _verb_steps(call))


def _handler(call: Call) -> Value:
    steps = _verb_steps(call)
    return steps[0].argument(0) if len(steps) == 1 else call.nothing


PLUGINS = (
    HttpRouter(
        name="axum",
        languages=("rust",),
        requires=("axum",),
        apps=tuple(f"{router}{made}()" for router in _ROUTERS for made in ("", ".new", ".default", ".with_openapi")),
        then=("*",),
        handles=(Handles(_REGISTRATIONS, methods=_methods, handler=_handler, min_arguments=2),),
        mounts=(
            Mounts(("nest", "nest_service", "nest_api_service"), child=Arg(1), prefix=Arg(0)),
            Mounts(("merge",), child=Arg(0)),
        ),
    ),
)
