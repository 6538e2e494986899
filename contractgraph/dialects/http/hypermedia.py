"""Clients that follow the links in a response: Ketting, Traverson, theseus and Spring's Traverson.

In `root.follow("bins").get()`, the server says where `bins` is. The path is not in the caller's source, so the call
is an unresolved consumer. A link's name is never taken for its path.
"""

import re
from collections.abc import Iterator

from contractgraph.dialects.rows import Calls, http_client
from contractgraph.model.facts.http import ANY_METHOD, Request
from contractgraph.model.text import Text
from contractgraph.semantics.view import Call

_FOLLOWS = ("follow", "followAll")
_GIVES_URL = ("getUri", "getUrl", "asLink", "asTemplatedLink")
"""These end a chain without requesting its last link."""
_CLIENT_PATH = re.compile("ketting|[tT]raverson|theseus")
_METHODS = {
    **dict.fromkeys(("get", "getData", "getResource", "toObject", "toEntity"), "GET"),
    **dict.fromkeys(("delete", "del"), "DELETE"),
    **{name: name.upper() for name in ("post", "put", "patch")},
}


def _imports_of(*packages: str) -> tuple[str, ...]:
    return tuple(f"{quote}{package}{quote}" for package in packages for quote in "'\"")


_THESEUS = _imports_of("theseus", "theseus-angular")
_LIBRARIES = (
    *_THESEUS,
    *_imports_of("ketting", "react-ketting", "traverson", "traverson-promise", "traverson-angular"),
    "org.springframework.hateoas.client",
)


def _followed_link(call: Call) -> Iterator[Request]:
    later = [step.name for step in call.following()]
    # A chain of links is one call, which is read at its last link.
    if any(name in (*_FOLLOWS, *_GIVES_URL) for name in later) or not _is_of_library(call, _LIBRARIES):
        return
    method = next((_METHODS[name] for name in later if name in _METHODS), ANY_METHOD)
    yield _request(call, method, "link")


def _performed_action(call: Call) -> Iterator[Request]:
    """In theseus, an action is a link that comes with its method."""
    if _is_of_library(call, _THESEUS):
        yield _request(call, ANY_METHOD, "action")


def _is_of_library(call: Call, imports: tuple[str, ...]) -> bool:
    """A resource's type is seldom known. Then the module's imports, and a link that is named by a string, must do."""
    if call.callee.function or not call.receiver or not call.nothing.code.module_contains(*imports):
        return False
    return bool(call.argument(0).literal) or any(map(_CLIENT_PATH.search, call.receiver.paths))


def _request(call: Call, method: str, kind: str) -> Request:
    name = call.argument(0).literal
    source = f"the {kind} {name!r}" if name else "a link"
    reason = f"the URL is read from {source} of an earlier response"
    return Request(site=call.site, method=Text.of(method), url=Text.unknown(reason))


PLUGINS = (
    http_client(
        "hypermedia",
        "javascript jvm",
        Calls(_FOLLOWS, _followed_link),
        Calls(("perform",), _performed_action),
        requires=_LIBRARIES,
        calls=(*_FOLLOWS, "perform"),
    ),
)
