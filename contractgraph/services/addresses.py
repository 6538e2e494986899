"""Finds the settings that hold the address of another service."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from attrs import evolve

from contractgraph.catalog.frameworks import BROWSER_VARIABLE, FACILITIES
from contractgraph.catalog.technologies import technology_in
from contractgraph.model.claims import Layer, Setting
from contractgraph.model.vocabulary import ServiceKind
from contractgraph.services.directory import ServiceAddress
from contractgraph.services.drafts import ROLE_WORDS, ServiceDraft
from contractgraph.services.environments import ENV_LAYERS, Environment
from contractgraph.services.hosts import is_public, is_sample
from contractgraph.services.names import ServiceNames
from contractgraph.services.platform import roles_of
from contractgraph.services.settings import Settings
from contractgraph.support.endpoints import Endpoint, is_local, parse_endpoint, parse_port
from contractgraph.support.words import squash, words

_ADDRESS_KEY = re.compile(
    r"(?P<subject>\w+?)_(?:base_?)?(?:ur[li]|host(?:_?name)?|addr|address|endpoint)(?:_internal|_\d+)?"
)
_NEVER_CALLED = re.compile(
    r"cors|allow(?:ed)?|(?:white|allow)list|trusted|origins|referr?er|csrf|csp|cookie|redirects?|callback|return|links?"
    r"|log(?:in|out)|sign(?:in|up|out)|canonical|advertised?|listen|bind|audience|issuer|swagger|springdoc|openapi"
    r"|docs?|help|terms|privacy|assets?|static|cdn|no"
)
_FOR_BROWSERS = frozenset({"public", "external", "browser", "origin", "domain", "site"})
_FRONT_END_NAME = re.compile(r"web|webapp|www|site|website|front|frontend|ui|admin|portal|dashboard|console|app|client")
_CALLED_PART = frozenset({"api", "internal", "private", "grpc", "rpc", "graphql"})
_SCHEMES = ("", "http", "https", "ws", "wss", "grpc", "grpcs", "h2c", "dns", "lb")


class Addresses:
    """Tells an address that one service calls from one that it only prints in a link, or compares with an origin."""

    def __init__(self, draft: ServiceDraft, names: ServiceNames, settings: Settings) -> None:
        self._draft, self._names = draft, names
        self._environments = settings.environments(draft)

    def find(self, variables: Iterable[str]) -> list[ServiceAddress]:
        """Return the addresses among the service's settings, and then those that the `variables` name."""
        if "issuer" in roles_of(self._draft):
            return []  # A token issuer lists its clients' addresses, to redirect browsers to them.
        found = [address for environment in self._environments for address in self._set_in(environment)]
        placed = {address.key for address in found}
        named = (self._named_by(key) for key in variables if key not in placed)
        return list(dict.fromkeys((*found, *filter(None, named))))

    def _set_in(self, environment: Environment) -> Iterator[ServiceAddress]:
        for setting, value in environment.effective():
            endpoint = _endpoint(setting, value, environment)
            target = endpoint and self._target(setting, endpoint)
            if endpoint and target:
                hints = words(f"{endpoint.scheme} {setting.key} {endpoint.database}")
                is_own = setting.layer not in ENV_LAYERS and setting.application != "*"
                yield ServiceAddress(setting.key, target.id, tuple(hints), setting.site, is_own)

    def _target(self, setting: Setting, endpoint: Endpoint) -> ServiceDraft | None:
        entry = self._names.find(endpoint.host, endpoint.port, self._draft)
        if entry is None:
            return None
        if is_local(endpoint.host):
            # A container's localhost is itself, so there the address is for a browser.
            if setting.layer is Layer.DEPLOYMENT and not _runs_in_browser(setting.key, self._draft):
                return None
            # Programs that aren't scanned listen on localhost too, so a port alone is not enough.
            if not (_shares_word(setting.key, entry.draft) or _is_general(setting.key)):
                return None
        is_internal = not is_local(endpoint.host) and not is_public(endpoint.host)
        return entry.draft if _may_call(setting.key, self._draft, entry.draft, is_internal) else None

    def _named_by(self, key: str) -> ServiceAddress | None:
        """Return the service that a variable such as `BILLING_URL` names, unless it is set to some other host."""
        name = _ADDRESS_KEY.fullmatch("_".join(words(key)))
        if name is None or technology_in(key):
            return None
        for environment in self._environments:
            endpoint = parse_endpoint(environment.value(key))
            if endpoint and endpoint.host and not (is_local(endpoint.host) or is_sample(endpoint.host)):
                return None
        entry = self._names.named_by(name["subject"].upper(), self._draft)
        if entry is None or not _may_call(key, self._draft, entry.draft, is_internal=False):
            return None
        return ServiceAddress(key, entry.draft.id, tuple(words(key)))


def _endpoint(setting: Setting, value: str, environment: Environment) -> Endpoint | None:
    """Parse a setting as an address. A bare host takes the port that a key beside it gives."""
    name = _ADDRESS_KEY.fullmatch("_".join(words(setting.key)))
    endpoint = parse_endpoint(value) if name or re.search(r"://|[a-z]:\d+$", value) else None
    if endpoint is None or not endpoint.host or endpoint.scheme not in _SCHEMES or "=" in value:
        return None
    if endpoint.port is None and name:
        return evolve(endpoint, port=parse_port(environment.value(f"{name['subject']}_port")))
    return endpoint


def _may_call(key: str, caller: ServiceDraft, target: ServiceDraft, is_internal: bool) -> bool:
    """`is_internal`: the host is a name inside the deployment, which is of no use in a link."""
    if target is caller or target.kind is not ServiceKind.SERVICE or not target.has_code:
        return False
    if any(facility.keys and re.fullmatch(facility.keys, squash(key)) for facility in FACILITIES):
        return False
    if (technology := technology_in(key)) and technology.holds_data and not _shares_word(key, target):
        return False  # A chart's database is often named after the release, and so after the product.
    parts = set(words(BROWSER_VARIABLE.sub("", key))) - set(words(target.name))
    if any(map(_NEVER_CALLED.fullmatch, parts)):
        return False
    if is_internal:
        return True
    if parts & _FOR_BROWSERS and not _runs_in_browser(key, caller):
        return False
    return not _is_front_end(target) or bool(parts & _CALLED_PART)


def _shares_word(key: str, draft: ServiceDraft) -> bool:
    """Return True if a key has a word of one of the service's names, as `search.host` has of `search-indexer`."""
    own = {word.removesuffix("s") for name in (draft.id, *draft.aliases) for word in words(name)}
    return any(word.removesuffix("s") in own for word in words(key) if word not in ROLE_WORDS)


def _is_general(key: str) -> bool:
    """Return True for a key such as `API_URL`, which says that it is the system's own, and not which service."""
    return not {"api", "backend", "server", "gateway"}.isdisjoint(words(BROWSER_VARIABLE.sub("", key))[:1])


def _runs_in_browser(key: str, draft: ServiceDraft) -> bool:
    return bool(BROWSER_VARIABLE.match(key)) or draft.has_front_end_package


def _is_front_end(draft: ServiceDraft) -> bool:
    return bool(_FRONT_END_NAME.fullmatch("".join(words(draft.name)[-1:]))) or draft.has_front_end_package
