"""The JDK's two HTTP clients, OkHttp, Unirest and Apache HttpClient."""

from collections.abc import Callable, Iterable, Iterator

from contractgraph.dialects.http.clients import VERBS, method_named, requests
from contractgraph.dialects.http.jvm.common import method_of, sending_calls, steps
from contractgraph.dialects.rows import Calls, http_client
from contractgraph.model.facts.http import METHODS, Request
from contractgraph.model.text import HoleKind
from contractgraph.semantics.view import Call, CodeView

_APACHE_REQUESTS = (
    *(f"Http{verb.title()}" for verb in METHODS),
    *(f"{verb.title()}Method" for verb in METHODS),
)
_APACHE_FACTORIES = (*VERBS, *(verb.title() for verb in VERBS))


def _builder(apis: tuple[str, ...], *url_steps: str) -> Callable[[CodeView], Iterator[Request]]:
    """Reads a request where it is built, since a helper may have taken the first steps."""
    verbs = (*VERBS, *METHODS, "method")

    def read(call: Call) -> Iterator[Request]:
        builder = call.receiver
        if not builder.is_a(*(f"{api}**" for api in apis)) or builder.step("build"):
            return
        method = method_of(builder, steps(call, *verbs))
        for step in steps(call, *url_steps):
            yield from requests(step if step.function == call.function else call, method, step.argument(0))

    return lambda view: view.each(sending_calls(view, "build"), read)


def _connection(call: Call) -> Iterable[Request]:
    url = call.receiver
    first = next(iter(url.texts()[0].parts), "")
    if isinstance(first, str):
        is_http = first.startswith("http")
    else:
        # A URL may as well lead to a file, or into a jar.
        is_open = first.is_setting or (first.kind is HoleKind.PARAMETER and url.paths == ["?"])
        is_http = is_open or (call.name == "openConnection" and url.code.mentions("HttpURLConnection"))
        is_http &= url.is_text or url.code.mentions("HttpURLConnection", "HttpsURLConnection")
    if not is_http or call.callee.function:
        return ()
    opened = call.result
    given = [step.argument(0) for step in opened.calls("setRequestMethod")] or opened.assigned("requestMethod")
    blocks = (each.argument(-1).function for each in (*call.following(), call.host) if each)
    given += [value for block in blocks if block for value in block.assigned("requestMethod")]
    writes = any(step.argument(0).constant for step in opened.calls("setDoOutput"))
    return requests(call, url.any_of(given), url, default_method="POST" if writes else "GET")


def _apache_request(call: Call) -> Iterable[Request]:
    made = call.name in _APACHE_REQUESTS and call.callee.is_a("org.apache.**.methods.*")
    if not made and not call.receiver.is_a("org.apache.h**RequestBuilder", "org.apache.h**.fluent.Request"):
        return ()
    later = [] if call.count else call.result.calls("setURI", "setUri")
    url = call.argument(0) or call.nothing.any_of(step.argument(0) for step in later)
    return requests(call, method_named(call.name) or "GET", url)


def _unirest_request(call: Call) -> Iterable[Request]:
    if not call.receiver.is_a("kong.unirest.**Unirest", "kong.unirest.**UnirestInstance()", "com.mashape.**.Unirest"):
        return ()
    return requests(call, call.name.upper(), call.argument(0))


def _read_apache(view: CodeView) -> Iterator[Request]:
    factories = _APACHE_FACTORIES if "RequestBuilder" in view.source or ".fluent." in view.source else ()
    return view.each(sending_calls(view, *_APACHE_REQUESTS, *factories), _apache_request)


PLUGINS = (
    http_client(
        "java-net-http",
        "jvm",
        _builder(
            ("java.net.http.HttpRequest.newBuilder()", "java.net.http.HttpRequest.Builder()"), "uri", "newBuilder"
        ),
        requires=("java.net.http",),
    ),
    http_client(
        "okhttp",
        "jvm",
        _builder(("okhttp3.Request.Builder()", "com.squareup.okhttp.Request.Builder()"), "url"),
        requires=("okhttp",),
    ),
    http_client(
        "url-connection",
        "jvm",
        Calls(("openConnection", "openStream"), _connection),
        requires=(".openConnection(", ".openStream("),
    ),
    http_client("unirest", "jvm", Calls(VERBS, _unirest_request), requires=("kong.unirest", "com.mashape.unirest")),
    http_client(
        "apache-httpclient",
        "jvm",
        _read_apache,
        requires=("org.apache.http.client", "org.apache.hc.", "org.apache.commons.httpclient"),
    ),
)
