"""net/http's client and those like it, resty, go-swagger's clients and go-kit's transport."""

import posixpath

from contractgraph.dialects.http.clients import TITLED_VERBS, HttpClient, Sends
from contractgraph.dialects.rows import Arg, Pick, first, of_step
from contractgraph.dialects.values.urls import with_path
from contractgraph.model.text import Text
from contractgraph.model.vocabulary import Origin
from contractgraph.semantics.view import Call, Value

_RETRYABLE = "github.com/hashicorp/go-retryablehttp"
_OTEL = "go.opentelemetry.io/contrib/instrumentation/net/http/otelhttp"
_URL_FIELD = Arg(None, "URL")
_BASE_SETTERS = ("SetBaseURL", "SetHostURL")
# Not `header.Get("Accept")`, `pool.Get()` or `store.Get(ctx, key)`.
_MAY_SEND = r'\.\s*(?:Get|Head|Delete|Put)\((?!"[\w.-]*"[,)]|ctx\b|\))|\.\s*(?:Post|PostForm|Patch|Execute)\('


def _resty_base(call: Call) -> Value:
    return call.nothing.any_of(setter.argument(0) for setter in call.receiver.calls(*_BASE_SETTERS))


def _swagger_base(call: Call) -> Value:
    """The transport gives the host. The package above those of the operations has the spec's base path."""
    parent = posixpath.dirname(posixpath.dirname(call.site.file))
    files = (code for code in call.nothing.code.mentioning("DefaultBasePath") if posixpath.dirname(code.path) == parent)
    path = next(filter(None, (code.export("DefaultBasePath") for code in files)), "")
    return call.nothing.joined(Text.unknown("the client's transport gives the host"), path)


def _with_later_path(position: int) -> Pick:
    """Pick a new request's URL, with the path that its function then assigns to `request.URL.Path`."""

    def picked(call: Call) -> Value:
        url = call.argument(position)
        if ".URL.Path = " not in url.code.source:
            return url
        for _, holder, path in call.nothing.code.assignments("Path"):
            if holder.name == "URL" and any(step.identity == call.identity for step in holder.chain()):
                return url.joined(with_path(url, path) or url)
        return url

    return picked


def _is_own_request(call: Call) -> bool:
    """Return False for the one request that all of OpenAPI Generator's operations share. Each is read on its own."""
    return not (call.function and call.function.name == "prepareRequest" and call.function.code.is_generated)


PLUGINS = (
    HttpClient(
        name="go-net-http",
        languages=("go",),
        requires=('"net/http"', "go-retryablehttp"),
        mention=rf"{_MAY_SEND}|\.NewRequest|http\.Request\{{",
        objects=(
            *("net/http", "net/http.Client()", "net/http.DefaultClient", f"{_OTEL}.DefaultClient"),
            *(_RETRYABLE, f"{_RETRYABLE}.*Client()", "github.com/hashicorp/go-cleanhttp.Default*Client()"),
            *("golang.org/x/oauth2.NewClient()", "golang.org/x/oauth2**.Client()"),
        ),
        then=("StandardClient",),
        sends=(
            Sends(("Get", "Head", "Post", "PostForm")),
            Sends(("NewRequest",), url=_with_later_path(1), method=Arg(0), when=_is_own_request),
            Sends(("NewRequestWithContext",), url=_with_later_path(2), method=Arg(1), when=_is_own_request),
            Sends(("Request",), url=_URL_FIELD, method=Arg(None, "Method"), when=lambda call: bool(_URL_FIELD(call))),
        ),
    ),
    HttpClient(
        name="resty",
        languages=("go",),
        requires=("/resty", "resty.dev", "imroc/req"),
        mention=_MAY_SEND,
        objects=tuple(
            f"{package}.{made}()"
            for package in ("github.com/go-resty/resty", "gopkg.in/resty", "resty.dev", "github.com/imroc/req")
            for made in ("New*", "Client", "Request", "R", "C")
        ),
        then=("R", "NewRequest", "Set*", "Add*", "Enable*", "Disable*", "On*", "*ContentType", "Clone"),
        sends=(Sends(TITLED_VERBS), Sends(("Execute",), url=Arg(1), method=Arg(0))),
        base=first(of_step(_BASE_SETTERS, Arg(0)), _resty_base),
    ),
    HttpClient(
        name="otelhttp",
        languages=("go",),
        requires=("otelhttp.Get(", "otelhttp.Post", "otelhttp.Head("),
        objects=(_OTEL,),
        sends=(Sends(("Get", "Head", "Post", "PostForm"), url=Arg(1)),),
    ),
    HttpClient(
        name="go-swagger-client",
        languages=("go",),
        requires=("runtime.ClientOperation{",),
        objects=("github.com/go-openapi/runtime",),
        sends=(Sends(("ClientOperation",), url=Arg(None, "PathPattern"), method=Arg(None, "Method")),),
        base=_swagger_base,
        origin=Origin.TYPED_CLIENT,
    ),
    HttpClient(
        name="go-kit-client",
        languages=("go",),
        requires=("kit/transport/http",),
        objects=("github.com/go-kit/kit/transport/http",),
        sends=(Sends(("NewClient",), url=Arg(1), method=Arg(0)),),
    ),
)
