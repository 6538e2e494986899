"""What each deployment of a service sets its variables to, and whether the addresses among them lead anywhere."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches

from attrs import evolve

from contractgraph.model.addresses.local import Assignment
from contractgraph.model.claims import Claim, Deployment, Layer, NetworkName, Setting
from contractgraph.services.drafts import ServiceDraft
from contractgraph.services.environments import Environment, SettingsTable
from contractgraph.services.names import ServiceNames
from contractgraph.services.settings import Settings
from contractgraph.support.endpoints import Endpoint, is_local, parse_endpoint

_INTERNAL_HOST = re.compile(r"([a-z][\w-]*)(?:\.[\w-]+\.svc(?:\.cluster\.local)?)?")
_HOST_KEY = re.compile(r"(?i).*(?:host(?:name)?|_addr)")
_DEFAULT_PORTS = {"http": 80, "ws": 80, "https": 443, "wss": 443}
_ALIKE = 0.85


class Assignments:
    """A host is looked up as its caller would find it: among the Services in a cluster, and else by deployed name."""

    def __init__(self, claims: Sequence[Claim], names: ServiceNames, settings: Settings) -> None:
        self._names, self._settings = names, settings
        self._cluster_ports: dict[str, set[int]] = defaultdict(set)
        self._deployed: set[str] = set()
        self._workloads = {claim.name.lower() for claim in claims if isinstance(claim, Deployment)}
        for claim in claims:
            if isinstance(claim, NetworkName):
                self._cluster_ports[claim.name].update(port.published or port.number for port in claim.ports)
            elif isinstance(claim, Deployment) and not _is_in_cluster(claim):
                aliases = (alias for alias, _ in claim.links)
                self._deployed.update(map(str.lower, (claim.name, *claim.aliases, *aliases)))

    def of(self, draft: ServiceDraft) -> dict[str, list[Assignment]]:
        """By the variable's name."""
        found = defaultdict(list)
        for deployment in draft.deployments:
            settings = next(self._settings.variants(deployment))
            environment = Environment([SettingsTable(settings)])
            for setting in {one.key: one for one in settings if one.layer is Layer.DEPLOYMENT}.values():
                assignment = Assignment(
                    site=setting.site,
                    deployment=deployment.site.file,
                    is_overlay=not (deployment.image or deployment.dockerfile or deployment.folder is not None),
                )
                if endpoint := _address_in(setting, environment):
                    assignment = self._with_address(assignment, endpoint, deployment, draft)
                found[setting.key].append(assignment)
        return found

    def _with_address(
        self, assignment: Assignment, endpoint: Endpoint, deployment: Deployment, caller: ServiceDraft
    ) -> Assignment:
        name, in_cluster = endpoint.host.partition(".")[0], _is_in_cluster(deployment)
        if name not in (self._cluster_ports if in_cluster else self._deployed):
            names = sorted({*self._workloads, *self._deployed, *self._cluster_ports})
            near = get_close_matches(name, names, n=1, cutoff=_ALIKE)
            return evolve(assignment, is_undeclared=True, resembles="".join(near), host=name if name in near else "")
        entry = self._names.find(endpoint.host, endpoint.port, caller)
        if entry is None:
            return assignment
        return evolve(
            assignment,
            target=entry.draft.id,
            host=name,
            port=endpoint.port or _DEFAULT_PORTS.get(endpoint.scheme),
            open_ports=tuple(sorted(self._cluster_ports[name] if in_cluster else entry.draft.ports)),
            is_in_cluster=in_cluster,
        )


def _is_in_cluster(deployment: Deployment) -> bool:
    """Only a workload that a Service could select has labels."""
    return bool(deployment.labels)


def _address_in(setting: Setting, environment: Environment) -> Endpoint | None:
    """The address that a setting holds, if its host is one that only a deployment could declare."""
    endpoint = parse_endpoint(environment.render(setting))
    if endpoint is None or is_local(endpoint.host) or not _INTERNAL_HOST.fullmatch(endpoint.host):
        return None
    return endpoint if endpoint.scheme or endpoint.port or _HOST_KEY.fullmatch(setting.key) else None
