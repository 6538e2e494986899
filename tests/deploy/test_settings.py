"""Each format tells `web` that `API` is `stock`, which `decoy` would answer as well."""

import pytest

from contractgraph.model.text import Text


def workload(name, container="", labels="{}"):
    pod = f"metadata: {{labels: {labels}}}, spec: {{containers: [{{name: app, image: 'shop/{name}:1', {container}}}]}}"
    return manifest("Deployment", name, f"spec: {{template: {{{pod}}}}}")


def manifest(kind, name, rest):
    return f"---\napiVersion: v1\nkind: {kind}\nmetadata: {{name: {name}}}\n{rest}\n"


def compose(web, stock=""):
    return f"services:\n  web: {{build: web, {web}}}\n  stock: {{build: stock, {stock}}}"


def api(url):
    return f"env: [{{name: API, value: '{url}'}}]"


FROM_MAP = "envFrom: [{configMapRef: {name: urls}}]"
PATCH = (
    "patches:\n- target: {name: web}\n  patch: |\n    - op: add\n      path: /spec/template/spec/containers/0/env/-\n"
)
CASES = {
    "compose": {"compose.yaml": compose("environment: ['API=http://${HOST}']"), ".env": "HOST=stock"},
    "compose override": {
        "compose.yaml": compose("environment: {API: 'http://decoy'}"),
        "compose.override.yaml": "services: {web: {environment: {API: 'http://stock'}}}",
    },
    "compose alias": {"compose.yaml": compose("environment: {API: 'http://bins'}", "container_name: bins")},
    "compose link": {"compose.yaml": compose("environment: {API: 'http://b'}, links: ['stock:b']")},
    "published port": {"compose.yaml": compose("environment: {API: 'http://localhost:81'}", "ports: ['81:80']")},
    "env file with colons": {"compose.yaml": compose("env_file: shared"), "shared": "API: http://stock"},
    "env file with continued lines": {
        "compose.yaml": compose("env_file: shared"),
        "shared": "API=http://stock \\\nA=1",
    },
    "sample of an env file": {"compose.yaml": compose("env_file: web.env"), "web.env.example": "API=http://stock"},
    "deployment over image": {
        "compose.yaml": compose("environment: {API: 'http://stock'}"),
        "web/Dockerfile": "FROM node\nENV API http://decoy",
    },
    "dockerfile": {"web/Dockerfile": "FROM node\nARG HOST=stock\nENV A=1 \\\n  API=http://$HOST"},
    "dotenv over its sample": {"web/.env": "API=http://stock", "web/.env.example": "API=http://decoy"},
    "procfile": {"web/Procfile": "web: API=http://stock node main.js"},
    "procfile of many": {
        "Procfile": "a: cd web && API=http://localhost:5100 npm start\nb: PORT=5100 npm start --prefix stock"
    },
    "service selector": {
        "k8s/all.yaml": workload("web", api("http://bins.default.svc.cluster.local"))
        + workload("stock", labels="{app: s}")
        + manifest("Service", "bins", "spec: {selector: {app: s}}")
    },
    "config map": {
        "k8s/all.yaml": workload("web", FROM_MAP) + manifest("ConfigMap", "urls", "data: {API: 'http://stock'}")
    },
    "dependent variable": {
        "k8s/web.yaml": workload("web", "env: [{name: H, value: stock}, {name: API, value: 'http://$(H)'}]")
    },
    "external name": {
        "k8s/all.yaml": workload("web", api("http://bins"))
        + manifest("Service", "bins", "spec: {type: ExternalName, externalName: stock.depot.svc.cluster.local}")
    },
    "kustomize generator": {
        "k8s/web.yaml": workload("web", FROM_MAP),
        "k8s/kustomization.yaml": "configMapGenerator: [{name: urls, literals: ['API=http://stock']}]",
    },
    "kustomize patch": {
        "base/web.yaml": workload("web"),
        "prod/kustomization.yaml": PATCH + "      value: {name: API, value: 'http://stock'}",
    },
    "kustomize prefix": {
        "k8s/all.yaml": workload("web", api("http://eu-bins"))
        + workload("stock", labels="{app: s}")
        + manifest("Service", "bins", "spec: {selector: {app: s}}"),
        "k8s/kustomization.yaml": "{namePrefix: eu-, resources: [all.yaml]}",
    },
}


@pytest.fixture
def shop(world):
    world.serves("stock", "GET /bins")
    world.serves("decoy", "GET /bins")
    return world


@pytest.mark.parametrize("name", CASES)
def test_a_setting_places_the_call(shop, name):
    for path, text in CASES[name].items():
        shop.file(path, text)
    shop.calls("web", "${API}/bins")
    assert shop.outcomes() == ["stock GET /bins service_mapped"]
    assert not shop.system.diagnostics.skipped


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("compose.yaml", compose("command: node main.js --upstream stock:80")),
        ("k8s/web.yaml", workload("web", "args: ['-upstream=stock:80']")),
        ("web/Dockerfile", 'FROM node\nCMD ["node", "main.js", "--upstream", "stock:80"]'),
    ],
)
def test_a_host_may_be_a_command_argument(shop, path, text):
    shop.file(path, text)
    shop.calls("web", Text.of("http://", Text.config("upstream"), "/bins"))
    assert shop.outcomes() == ["stock GET /bins service_mapped"]


def test_the_environment_of_the_scan_is_not_consulted(shop, monkeypatch):
    monkeypatch.setenv("HOST", "stock")
    shop.file("compose.yaml", compose("environment: ['API=http://${HOST}']"))
    shop.calls("web", "${API}/bins")
    assert shop.outcomes() == ["ambiguous_provider"]


def test_an_external_name_for_a_public_host_is_outside(shop):
    service = manifest("Service", "bins", "spec: {type: ExternalName, externalName: api.partner.com}")
    shop.file("k8s/all.yaml", workload("web", api("http://bins")) + service)
    shop.calls("web", "${API}/bins")
    assert shop.outcomes() == ["external_host"]


def test_a_name_holds_in_its_own_compose_project_first(world):
    for team in ("north", "south"):
        world.serves(f"{team}/stock", "GET /bins")
        world.calls(f"{team}/web", "http://stock/bins")
        world.file(f"{team}/compose.yaml", compose(""))
    world.calls("outsider", "http://stock/bins")
    placed = [f"{team}-stock GET /bins service_mapped" for team in ("north", "south")]
    assert world.outcomes() == [*placed, "ambiguous_provider"]
