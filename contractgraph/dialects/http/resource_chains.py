"""Paths that are built from the names of resources: `api.one("zones", id).all("streets").getList()`."""

import re
from collections.abc import Sequence

from attrs import frozen

from contractgraph.model.text import EMPTY, Text, join_paths
from contractgraph.support.routes.lookalikes import RESOURCE_WORD, is_client, is_store

PICKERS = ("type", "resource", "service", "all", "one", "endpoint", "collection")
_ACTIONS = {
    **dict.fromkeys(("get", "find", "list", "getList", "fetch", "customGET", "customGETLIST"), "GET"),
    **dict.fromkeys(("create", "post", "customPOST"), "POST"),
    **dict.fromkeys(("update", "put", "customPUT"), "PUT"),
    **dict.fromkeys(("delete", "remove", "destroy", "customDELETE"), "DELETE"),
    **dict.fromkeys(("patch", "customPATCH"), "PATCH"),
}
_BODY_FIRST = ("customPOST", "customPUT", "customPATCH")
_DATA = re.compile(r"(?i)quer|param|option|filter|data|body|payload|args")


@frozen
class ChainedCall:
    name: str
    arguments: Sequence[Text | None]
    """None for one that is no text, such as a record."""

    def argument(self, position: int) -> Text:
        given = self.arguments[position] if position < len(self.arguments) else None
        hole = given.sole_hole if given else None
        return EMPTY if given is None or (hole and not hole.is_identifier and _DATA.search(hole.name)) else given


def has_resources(receiver: str) -> bool:
    """Whether an object is named like a REST client, as `Restangular` is too."""
    return is_client(receiver) or ("restangular" in receiver.lower() and not is_store(receiver))


def request_of(chain: Sequence[ChainedCall]) -> tuple[str, Text] | None:
    """Return the method and the path of a chain that picks resources and then acts on them."""
    path, last = EMPTY, None
    for call in chain:
        if call.name in PICKERS and (last or RESOURCE_WORD.match(call.argument(0).literal or "")):
            path, last = join_paths(path, call.argument(0), call.argument(1)), call
        elif last and call.name in _ACTIONS:
            return _ACTIONS[call.name], join_paths(path, _member(last, call))
        else:
            break
    return None


def _member(picker: ChainedCall, action: ChainedCall) -> Text:
    """What an action adds to the path: a collection's member by its id, or a member's part by its name."""
    if action.name in _BODY_FIRST:
        return Text.of(action.argument(1).literal or "")
    given = action.argument(0)
    if action.name.startswith("custom"):
        return given
    if picker.name == "one" or picker.argument(1).parts:
        return Text.of(given.literal or "")
    return EMPTY if _ACTIONS[action.name] == "POST" or action.name == "getList" else given
