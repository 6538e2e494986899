"""Finds the URLs that a helper joins from segments, by the call that sends them.

const zonesUrl = (...tail) => urlJoin(base, "zones", ...tail)
hall.get(zonesUrl(id, "streets"))

No string here looks like a path. A file's path is joined in the same way, so the value must be named as a URL.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from contractgraph.dialects.http.path_callees import callee_of, client_base, is_in_block, is_of_a_store, method_of
from contractgraph.model.facts.http import PathText, PathUse
from contractgraph.model.sites import Site
from contractgraph.semantics.view import HOLE, Call, CallForm, CodeView, TextUse, argument_names, calls_named
from contractgraph.support.routes.lookalikes import is_sending, is_store, looks_like_path, method_in

_MAX_TEXTS = 6
SIGNS = (
    r"""Ur[il]\((?:(?:[\w.]+, )?["'][a-z][\w-]+["'][,)]|\.\.\.)""",
    r"rl(?<=[uU]rl)_?[jJ]oin\(",
    r"joinURL\(",
    r"t(?:(?<=\.get)|(?<=\.post)|(?<=\.put))\((?:this\.|self\.)?\w+(?:Ur[il]|_ur[il])\(",
)
"""Patterns of which a file with such a URL holds one. Each starts with a literal, to be quick to find."""
_SIGNS = tuple(map(re.compile, SIGNS))
_URL_NAME = re.compile(r"(?i)ur[il](?:_?join)?$")


def joined_urls(view: CodeView, taken: Collection[Site]) -> Iterator[PathText]:
    """Yield the joined URLs that a file sends. `taken` has the calls whose path was found in another way."""
    if not any(sign.search(view.source) for sign in _SIGNS):
        return
    for call in calls_named(view, lambda name: method_in(name) is not None or is_sending(name)):
        if call.site not in taken and _may_send_url(call):
            for fact in _requests(call):
                yield from view.credited(fact, call)


def _may_send_url(call: Call) -> bool:
    """A cache takes a URL as a key, and a router takes one with its handler."""
    if not call.count or call.form is not CallForm.CALL or not _URL_NAME.search(argument_names(call)[0]):
        return False
    if is_in_block(call) or is_store(call.receiver_name) or is_of_a_store(call):
        return False
    return not any(value.function for value in call.arguments[1:])


def _requests(call: Call) -> Iterator[PathText]:
    value = call.argument(0)
    for text in value.texts()[:_MAX_TEXTS] if value.is_text else ():
        outline = text.with_defaults().render(HOLE)
        if outline.startswith((HOLE, "/", "http://", "https://")) and looks_like_path(outline):
            method = method_of(TextUse(call.site, call.site, value, call))
            yield PathText(
                site=call.site,
                url=text,
                method=method,
                use=PathUse.SENT,
                callee=callee_of(call),
                base=client_base(call),
            )
