"""requests, and the sessions that other packages derive from its own."""

from contractgraph.dialects.http.clients import VERBS, HttpClient, Sends
from contractgraph.dialects.rows import Arg, of_step
from contractgraph.model.facts.http import Join
from contractgraph.semantics.view import Call, Value

_SESSION_PACKAGES = (
    *("requests_cache", "requests_futures", "requests_oauthlib", "requests_toolbelt"),
    *("authlib.integrations.requests_client", "google.auth.transport.requests"),
)
"""Each has subclasses of `Session`."""


def _url(call: Call) -> Value:
    """Return the URL, as a subclass of `Session` passes it on if it overrides `request` to add a base."""
    url = call.argument(0, "url")
    override = call.receiver.member("request").function if call.receiver.type else None
    sent = override.result(call.name.upper(), url).step("request") if override else None
    return sent.argument(1, "url") if sent else url


PLUGINS = (
    HttpClient(
        name="requests",
        languages=("python",),
        requires=("requests",),
        objects=(
            *("requests", "requests.api", "requests.Session()", "requests.session()", "requests.sessions.Session()"),
            *(f"{package}.**Session()" for package in _SESSION_PACKAGES),
        ),
        base=of_step("BaseUrlSession", Arg(0, "base_url")),
        join=Join.RESOLVE,
        sends=(Sends(VERBS, url=_url), Sends(("request", "Request"), method=Arg(0, "method"), url=Arg(1, "url"))),
    ),
)
