"""Beego's routes, alone or in namespaces."""

from collections.abc import Iterator

from contractgraph.dialects.http.clients import TITLED_VERBS
from contractgraph.dialects.rows import Calls, http_server
from contractgraph.model.facts.http import ANY_METHOD, Route, UnreadRoutes
from contractgraph.model.text import HoleKind, Text, join_paths
from contractgraph.semantics.view import Call

_PACKAGES = ("github.com/astaxie/beego", "github.com/beego/beego", "github.com/beego/beego/server/web")
_ROUTES = tuple(prefix + name for prefix in ("", "NS") for name in ("Router", "Any", *TITLED_VERBS))
_BY_CONVENTION = ("AutoRouter", "AutoPrefix", "Include", "NSAutoRouter", "NSAutoPrefix", "NSInclude")


def _prefix(call: Call) -> Text:
    """Return the paths of the namespaces that take the call as an argument, outermost first."""
    host = call.host
    if host is None or host.name not in ("NewNamespace", "NSNamespace"):
        return Text()
    return join_paths(_prefix(host), host.argument(0).text())


def _methods(call: Call) -> list[str]:
    name = call.name.removeprefix("NS")
    if name in TITLED_VERBS:
        return _chosen(call, name.upper())
    if name != "Router":
        return [ANY_METHOD]
    if mapping := call.argument(2).literal:
        # As in "get:Show;post,put:Save".
        return [verb.strip().upper() for pair in mapping.split(";") for verb in pair.partition(":")[0].split(",")]
    controller = call.argument(1).type
    own = [method.name for method in controller.methods(inherited=True)] if controller else []
    return [verb.upper() for verb in TITLED_VERBS if verb in own] or [ANY_METHOD]


def _chosen(call: Call, method: str) -> list[str]:
    """In `switch verb { case "GET": web.Get(...) }`, the route is for this method only if `verb` may be it."""
    for subject, label in call.guards():
        if label.literal == method:
            known = subject.literals()
            return [each for each in known if each == method] if known else [ANY_METHOD]
    return [method]


def _routes(call: Call) -> Iterator[Route | UnreadRoutes]:
    if not call.receiver.is_a(*_PACKAGES):
        return
    if call.name in _BY_CONVENTION:
        yield UnreadRoutes(site=call.site, reason="a controller's routes come from its methods", prefix=_prefix(call))
        return
    for path in call.argument(0).texts():
        if path.sole_hole and path.sole_hole.kind is HoleKind.UNKNOWN:
            yield UnreadRoutes(site=call.site, reason="a route's path is computed at run time", prefix=_prefix(call))
            continue
        whole = join_paths(_prefix(call), path)
        for method in _methods(call):
            if method == ANY_METHOD and whole.render().endswith("/*"):
                yield UnreadRoutes(site=call.site, reason="a handler takes every request below a path", prefix=whole)
            else:
                yield Route(site=call.site, method=method, path=whole)


PLUGINS = (http_server("beego", "go", Calls((*_ROUTES, *_BY_CONVENTION), _routes), requires=("/beego",)),)
