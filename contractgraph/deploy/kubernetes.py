"""Kubernetes workloads, Services, ConfigMaps and Secrets."""

import re
from collections.abc import Iterable, Iterator

from attrs import evolve

from contractgraph.catalog.technologies import technology_of_image
from contractgraph.deploy.commands import command_settings, with_jvm_options
from contractgraph.deploy.entry_points import entry_points, program_names
from contractgraph.deploy.source import ConfigFile, FunctionSource, valid_documents
from contractgraph.deploy.spring import embedded_settings
from contractgraph.model.claims import (
    Claim,
    Deployment,
    DeploymentPatch,
    GroupImport,
    NetworkName,
    Port,
    Setting,
    SettingGroup,
)
from contractgraph.model.text import Text
from contractgraph.support.endpoints import parse_port
from contractgraph.support.formats import Node

_WORKLOADS = frozenset(
    ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "DeploymentConfig", "Rollout")
) | {"Job", "CronJob", "Pod"}
_REFERENCE = re.compile(r"\$\(([A-Za-z_][\w.-]*)\)|\$\{([A-Za-z_]\w*)\}")


def manifests(file: ConfigFile) -> Iterator[Node]:
    """The Kubernetes objects of a YAML file. None for a template, which has to be rendered first."""
    if re.search(r"(?m)^apiVersion:|^kind:", file.text) and not _is_template(file):
        for document in valid_documents(file):
            yield from document["items"].elements if document["kind"].text.endswith("List") else [document]


def read_objects(objects: Iterable[Node], file: ConfigFile, namespace: str = "default") -> Iterator[Claim]:
    """Yield the claims of Kubernetes objects, at the lines of `file` that their nodes give."""
    for node in objects:
        kind, name = node["kind"].text, node["metadata"]["name"].text
        scope = node["metadata"]["namespace"].text or namespace
        is_knative = node["apiVersion"].text.startswith("serving.knative.dev")
        if not name:
            continue
        if kind in _WORKLOADS or (kind == "Service" and is_knative):
            yield from _deployments(node, name, scope, file)
        elif kind == "Service":
            yield _network_name(node, name, scope, file)
        elif kind in ("ConfigMap", "Secret"):
            yield SettingGroup(site=file.site(node.line), name=name, scope=scope, settings=tuple(_data(node, file)))


def read_patch(node: Node, name: str, file: ConfigFile) -> Iterator[DeploymentPatch]:
    """What a strategic merge patch adds to a workload's environment."""
    for container in _pod(node)["spec"]["containers"].elements:
        settings, imports = _environment(container, file)
        if settings or imports:
            yield DeploymentPatch(site=file.site(node.line), name=name, settings=settings, imports=imports)


def _is_template(file: ConfigFile) -> bool:
    return "{{" in file.text and (
        "/templates/" in f"/{file.path}" or bool(re.search(r"(?m)^\s*(?:- )?(?:[\w./-]+: +)?\{\{", file.text))
    )


def _pod(node: Node) -> Node:
    return node["spec"]["jobTemplate"]["spec"]["template"] or node["spec"]["template"] or node


def _deployments(node: Node, name: str, scope: str, file: ConfigFile) -> Iterator[Deployment]:
    pod = _pod(node)
    containers = [container for container in pod["spec"]["containers"].elements if container["image"].text]
    main = min(
        containers,
        key=lambda each: (each["name"].text != name, technology_of_image(each["image"].text) is not None),
        default=None,
    )
    groups = {volume["name"].text: _volume_groups(volume) for volume in pod["spec"]["volumes"].elements}
    for container in containers:
        settings, imports = _environment(container, file)
        ports = (parse_port(port["containerPort"].text) for port in container["ports"].elements)
        mounted = (groups.get(mount["name"].text, []) for mount in container["volumeMounts"].elements)
        command = " ".join((*container["command"].texts, *container["args"].texts))
        yield Deployment(
            site=file.site(node["metadata"]["name"].line if container is main else container.line),
            name=name if container is main else f"{name}-{container['name'].text}",
            scope=scope,
            image=container["image"].text,
            aliases=tuple(pod["metadata"]["annotations"]["dapr.io/app-id"].texts if container is main else ()),
            ports=tuple(Port(port) for port in ports if port),
            settings=settings,
            imports=imports,
            mounted_groups=tuple(group for names in mounted for group in names),
            labels=_labels(pod["metadata"]["labels"]),
            entry_points=entry_points(command),
            program=program_names(command),
        )


def _volume_groups(volume: Node) -> list[str]:
    sources = [volume, *volume["projected"]["sources"].elements]
    return [name for source in sources for name in source["configMap"]["name"].texts]


def _environment(container: Node, file: ConfigFile) -> tuple[tuple[Setting, ...], tuple[GroupImport, ...]]:
    settings: list[Setting] = []
    imports = [
        GroupImport(group=group, site=file.site(entry.line), prefix=entry["prefix"].text)
        for entry in container["envFrom"].elements
        if (group := (entry["configMapRef"] or entry["secretRef"])["name"].text)
    ]
    for entry in container["env"].elements:
        key, site = entry["name"].text, file.site(entry["value"].line or entry.line)
        if source := entry["valueFrom"]["configMapKeyRef"] or entry["valueFrom"]["secretKeyRef"]:
            imports.append(GroupImport(group=source["name"].text, site=site, key=source["key"].text, name=key))
        elif key:
            value = None if entry["valueFrom"] else _expand(entry["value"].text)
            settings += with_jvm_options(Setting(site=site, key=key, value=value))
    command = [*container["command"].texts, *container["args"].texts]
    settings += command_settings(command, file.site(container["args"].line or container["command"].line), _expand)
    return tuple(settings), tuple(imports)


def _expand(value: str) -> Text:
    """`$(NAME)` is Kubernetes' own; `${NAME}` is left for a shell or for `envsubst`."""
    pieces = _REFERENCE.split(value)
    return Text.of(*(Text.env(piece) if index % 3 else piece for index, piece in enumerate(pieces) if piece))


def _network_name(node: Node, name: str, scope: str, file: ConfigFile) -> NetworkName:
    spec = node["spec"]
    ports = [(parse_port(port["targetPort"].text), parse_port(port["port"].text)) for port in spec["ports"].elements]
    targets = [port["targetPort"].text for port in spec["ports"].elements]
    return NetworkName(
        site=file.site(node["metadata"]["name"].line),
        name=name,
        scope=scope,
        selector=_labels(spec["selector"]),
        ports=tuple(Port(target or port, port) for target, port in ports if port),
        external=spec["externalName"].text,
        has_named_target=any(target and not parse_port(target) for target in targets),
    )


def _data(node: Node, file: ConfigFile) -> Iterator[Setting]:
    """Read the settings of a ConfigMap or Secret. Encoded data is never decoded: only its keys are kept."""
    is_secret = node["kind"].text == "Secret"
    for key, value in node["data"].items():
        yield Setting(site=file.site(value.line), key=key, value=None if is_secret else Text.of(value.text))
        if not is_secret:
            # A block scalar starts on the line after its key; padding keeps the lines of the file.
            yield from embedded_settings(key, evolve(file, text="\n" * value.line + value.text))
    for key, value in node["stringData"].items():
        yield Setting(site=file.site(value.line), key=key, value=Text.of(value.text) if "://" in value.text else None)


def _labels(node: Node) -> tuple[tuple[str, str], ...]:
    return tuple(sorted((key, value.text) for key, value in node.items()))


def _read(file: ConfigFile) -> Iterator[Claim]:
    return read_objects(manifests(file), file)


PLUGINS = (FunctionSource(name="kubernetes", filenames=("*.yml", "*.yaml"), marker="apiVersion", read=_read),)
