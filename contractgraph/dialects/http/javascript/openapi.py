"""Clients made from OpenAPI documents.

NSwag's, orval's and Angular's call an ordinary client, so they need nothing here. The others go through a runtime of
their own, and are read by the shape of what they hand to it.
"""

import posixpath
import re
from collections.abc import Iterator

from contractgraph.dialects.http.clients import VERBS, HttpClient, Sends, method_named, requests
from contractgraph.dialects.rows import Arg, Calls, typed_client
from contractgraph.model.facts.base import Fact
from contractgraph.model.facts.http import METHODS, ClientBase, Request
from contractgraph.model.modules import folders_above
from contractgraph.model.vocabulary import Origin
from contractgraph.semantics.view import Call, Code, CodeView, Value

_BANNERS = ("@hey-api/", "openapi-typescript-codegen", "OpenAPI Generator", "swagger-typescript-api", "swagger-codegen")
_KIOTA = re.compile(r"@microsoft/kiota-abstractions\.apiClientProxifier\(\)\.(.*)")
_QUERY_HOOKS = ("useQuery", "useSuspenseQuery", "useInfiniteQuery", "useMutation", "queryOptions")
_OAZAPFTS = ("@oazapfts/runtime.runtime().fetch*", "oazapfts/lib/runtime.runtime().fetch*")


def _client(folder: str) -> str:
    return f"openapi:{folder}"


def _operation(call: Call, method: Value | str, path: Value) -> Iterator[Request]:
    clients = tuple(map(_client, folders_above(posixpath.dirname(call.site.file))))
    return requests(call, method, path, clients=clients, origin=Origin.TYPED_CLIENT)


def _read(view: CodeView) -> Iterator[Fact]:
    yield from _bases(view)
    if any(token in view.source for token in (*_BANNERS, "__request", "oazapfts")):
        yield from view.each(view.calls(*VERBS, "request", "__request"), _described)
        yield from view.each(view.calls("fetchJson", "fetchText", "fetchBlob"), _oazapfts)
        yield from _parameter_creators(view)


def _described(call: Call) -> Iterator[Request]:
    """`client.post({url})`, or `request({method, path})`."""
    fields = next((given.entries() for given in call.arguments[::-1] if given.is_record), {})
    path, method = fields.get("url") or fields.get("path"), method_named(call.name) or fields.get("method")
    if path and method and path.texts()[0].render().startswith("/"):
        yield from _operation(call, method, path)


def _oazapfts(call: Call) -> Iterator[Request]:
    if call.callee.is_a(*_OAZAPFTS):
        options = call.argument(1)
        encoded = options.step("json", "form", "multipart")
        method = (encoded.argument(0) if encoded else options).entries().get("method", "GET")
        yield from _operation(call, method, call.argument(0))


def _parameter_creators(view: CodeView) -> Iterator[Request]:
    """OpenAPI Generator's axios client builds each request in one function, and sends it from a namesake."""
    functions = view.functions() if "localVarPath" in view.source else []
    for call in view.calls("URL", "parse") if functions else ():
        creator = call.function
        if creator and (method := creator.result().member("options").member("method")):
            for request in _operation(call, method.text().with_defaults().render("") or method, call.argument(0)):
                senders = (f for f in functions if f.name == creator.name and f.site != creator.site)
                yield from (found for sender in senders for found in view.declared_by(sender, request))


def _bases(view: CodeView) -> Iterator[ClientBase]:
    for call in view.calls("setConfig", "Configuration"):
        url = call.argument(0).member("baseUrl", "baseURL", "basePath")
        if url and (folder := _runtime_folder(call)) is not None:
            yield from (ClientBase(site=call.site, client=_client(folder), url=text) for text in url.texts())
    for site, holder, url in (*view.assignments("BASE"), *view.assignments("baseUrl")):
        if holder.entries().keys() >= {"BASE", "VERSION"} or holder.entries().keys() >= {"baseUrl", "headers"}:
            for folder in _configured_folders(view):
                yield from (ClientBase(site=site, client=_client(folder), url=text) for text in url.texts())


def _runtime_folder(call: Call) -> str | None:
    """The folder of the generated client whose runtime a call configures."""
    declared = call.callee.type or call.callee.function
    made = declared or next(iter(call.receiver.chain()), None)
    if made is None:
        return None
    folder = posixpath.dirname(made.site.file)
    # hey-api copies its runtime into a folder of the client's.
    return folder.removesuffix("/client") if call.callee.function else folder


def _configured_folders(view: Code) -> set[str]:
    """The folder of the generated client that keeps its settings in a global, if there is just one."""
    files = [*view.mentioning("OpenAPIConfig", "VERSION", "BASE"), *view.mentioning("Oazapfts", "defaults")]
    folders = {posixpath.dirname(file.path).removesuffix("/core") for file in files if file.path != view.path}
    return folders if len(folders) == 1 else set()


def _kiota(call: Call) -> Iterator[Request]:
    """Walks the client's metadata along the members that the call goes through."""
    found = next(filter(None, map(_KIOTA.fullmatch, call.receiver.paths)), None)
    if found is None:
        return
    made = call.receiver.chain()[0]
    node = call.nothing.record_of({"navigationMetadata": made.argument(2)})
    for name in found[1].replace("()", "").split("."):
        node = node.member("navigationMetadata").member(name)
    if template := node.member("requestsMetadata").member(call.name).member("uriTemplate").literal:
        path = call.nothing.joined(re.sub(r"\{[+?&][^}]*\}", "", template))
        base = call.nothing.any_of(made.argument(0).assigned("baseUrl"))
        yield from requests(call, call.name.upper(), path, base, origin=Origin.TYPED_CLIENT)


def _fetch_client_base(client: Value) -> Value:
    return client.any_of(step.argument(0).member("baseUrl") for step in client.chain()[:1])


PLUGINS = (
    typed_client(
        "openapi-javascript",
        "javascript",
        _read,
        requires=(
            *_BANNERS,
            "__request",
            "oazapfts",
            ".setConfig(",
            "new Configuration(",
            ".BASE =",
            "defaults.baseUrl",
        ),
    ),
    typed_client("kiota-javascript", "javascript", Calls(VERBS, _kiota), requires=("@microsoft/kiota",), calls=VERBS),
    HttpClient(
        name="openapi-fetch",
        languages=("javascript",),
        requires=("openapi-fetch",),
        objects=("openapi-fetch()", "openapi-fetch.Client()"),
        base=lambda call: _fetch_client_base(call.receiver),
        sends=(Sends(METHODS), Sends(("request",), url=Arg(1), method=Arg(0))),
        origin=Origin.TYPED_CLIENT,
    ),
    HttpClient(
        name="openapi-react-query",
        languages=("javascript",),
        requires=("openapi-react-query",),
        objects=("openapi-react-query()",),
        base=lambda call: _fetch_client_base(call.receiver.chain()[0].argument(0)),
        sends=(Sends(_QUERY_HOOKS, url=Arg(1), method=Arg(0)),),
        origin=Origin.TYPED_CLIENT,
    ),
)
