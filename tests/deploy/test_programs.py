"""Which folders are services: programs that share a code base are, and tools, rigs and published libraries are not."""

import json

import pytest

from contractgraph.deploy.entry_points import entry_points

NODE = 'FROM node\nCOPY . .\nCMD ["node", "main.js"]'
GO_MAIN = "package main\nfunc main() {}"


def services(world):
    return sorted(service.path or service.id for service in world.scan().services if service.kind == "service")


def write(world, files):
    for path, text in files.items():
        world.file(path, text)


def python_program(folder):
    module = folder.replace("/", ".")
    return {
        f"code/{folder}/main.py": f"from {module} import views\nfrom shop import config\napp = 1",
        f"code/{folder}/views.py": "",
    }


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("gunicorn -w 4 shop.wsgi:application", ("shop/wsgi",)),
        ("/venv/bin/python3.12 -m shop.bot", ("shop/bot",)),
        ("celery --app=shop.tasks worker", ("shop/tasks",)),
        ("node --require ./trace.js dist/api.js", ("dist/api",)),
        ("# python old.py\nnginx -g 'daemon off;'", ()),
    ],
)
def test_entry_points_of_a_command(command, expected):
    assert entry_points(command) == expected


@pytest.mark.parametrize(
    ("second", "expected"),
    [("ranker", ["code/shop/ranker", "code/shop/store"]), ("worker", ["code"]), ("handlers", ["code"])],
)
def test_programs_of_one_package_are_services_unless_one_is_its_worker(world, second, expected):
    write(world, python_program("shop/store") | python_program(f"shop/{second}"))
    write(
        world,
        {"code/requirements.txt": "fastapi", "code/Dockerfile": "FROM python\nCOPY . .", "code/shop/config.py": ""},
    )
    runs = {name: {"build": "code", "command": f"uvicorn shop.{name}.main:app"} for name in ("store", second)}
    world.file("compose.yaml", json.dumps({"services": runs}))
    assert services(world) == expected


@pytest.mark.parametrize(
    "folder",
    ["load-tests", "perf/Micro", "mock-bank", "playground/next", "tools/lint", "util/setup", "db-seeder", "sdks/node"],
)
def test_a_rig_a_tool_or_an_sdk_is_no_service(world, folder):
    world.service("orders")
    write(world, {f"{folder}/package.json": '{"name": "x", "scripts": {"start": "node ."}}', f"{folder}/a.js": "1"})
    assert services(world) == ["orders"]


@pytest.mark.parametrize(
    ("path", "text"),
    [("compose.yaml", "services: {bank: {build: tools/bank}}"), ("contractgraph.toml", '[services."tools/bank"]')],
)
def test_a_tool_that_is_deployed_or_configured_is_a_service(world, path, text):
    world.service("orders")
    write(world, {"tools/bank/Dockerfile": NODE, "tools/bank/main.js": "1", path: text})
    assert services(world) == ["orders", "tools/bank"]


def test_a_container_that_runs_tests_is_no_service(world):
    world.service("orders")
    world.file("compose.yaml", "services: {orders: {image: acme/orders}}")
    world.file("compose.ci.yaml", "services: {checks: {image: acme/checks}}")
    assert services(world) == ["orders"]


def test_a_module_inside_an_image_belongs_to_that_service(world):
    world.service("site")
    write(world, {"site/Dockerfile": NODE, "site/edge/main.js": "1"})
    world.file("site/edge/package.json", '{"name": "edge", "scripts": {"start": "node main.js"}}')
    assert services(world) == ["site"]


def test_a_build_context_that_is_missing_names_no_module(world):
    world.service("installer-ui")
    world.service("orders")
    world.file("installer-ui/files/compose.yaml", "services: {orders: {build: ../orders}}")
    assert {service.id: service.aliases for service in world.scan().services} == {"installer-ui": (), "orders": ()}


def test_go_mains_below_another_manifest_are_programs_of_their_module(world):
    write(world, {"go.mod": "module x.io/m", "back/requirements.txt": "black", "back/log/a.go": "package log"})
    for name in ("ledger", "mailer"):
        world.file(f"back/{name}/main.go", GO_MAIN)
        world.file(f"back/Dockerfile.{name}", f"FROM golang\nCOPY . .\nRUN go build ./back/{name}")
    write(world, {"back/dump/main.go": GO_MAIN, "back/plugins/csv/main.go": GO_MAIN})
    assert services(world) == ["back/ledger", "back/mailer"]


def test_the_deployment_named_after_a_go_module_is_its_server(world):
    write(world, {"go.mod": "module x.io/meter", "log/a.go": "package log"})
    write(world, {f"cmd/{name}/main.go": GO_MAIN for name in ("server", "billing", "sink")})
    world.file("compose.yaml", "services: {meter: {image: acme/meter}, sink: {image: acme/meter}}")
    aliases = {service.id: service.aliases for service in world.scan().services if service.kind == "service"}
    assert aliases == {"billing": (), "server": ("meter",), "sink": ()}


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("BILLING_API_HOST", None, ["orders > billing"]),
        ("PAYMENTS", "http://billing:80", ["orders > billing"]),
        ("CORS_ORIGIN", "http://billing", []),
        ("LOGIN_REDIRECT_URL", "http://billing", []),
        ("BILLING_URL", "https://billing.stripe.com", []),
        ("SELF_URL", "http://orders", []),
    ],
)
def test_reading_an_address_makes_a_candidate_edge(world, key, value, expected):
    world.serves("billing", "GET /invoices")
    world.service("orders")
    world.file("orders/main.js", f"connect(process.env.{key})")
    runs = {
        "billing": {"build": "billing"},
        "orders": {"build": "orders", "environment": {key: value} if value else {}},
    }
    world.file("compose.yaml", json.dumps({"services": runs}))
    assert world.edges() == expected
    assert all(edge.is_candidate for edge in world.system.graph.edges)


def test_an_address_that_is_never_read_makes_no_edge(world):
    world.serves("billing", "GET /invoices")
    world.service("orders")
    world.file(
        "compose.yaml", "services: {billing: {build: billing}, orders: {build: orders, environment: [B=billing:80]}}"
    )
    assert world.edges() == []


def test_a_stand_in_with_contracts_is_named_in_a_notice(world):
    world.service("orders")
    world.serves("mock-bank", "GET /rates")
    assert services(world) == ["orders"]
    assert [(row.kind, row.message.split()[0]) for row in world.system.diagnostics.notices] == [
        ("left_out", "mock-bank")
    ]


def test_a_crate_that_only_calls_is_a_library(world):
    for name, file in (("daemon", "main.rs"), ("hooks", "lib.rs")):
        write(world, {f"{name}/Cargo.toml": f'[package]\nname = "{name}"', f"{name}/src/{file}": "fn f() {}"})
    assert services(world) == ["daemon"]


def test_each_of_several_stacks_is_one_service(world):
    for stack in ("orders", "stock"):
        world.file(f"{stack}/template.yaml", "Resources: {A: {Type: 'AWS::Serverless::Function'}}")
        for function in ("create", "read"):
            write(world, {f"{stack}/src/{function}/requirements.txt": "boto3", f"{stack}/src/{function}/main.py": ""})
    assert services(world) == ["orders", "stock"]


def test_a_call_to_its_own_route_passes_no_gateway(world):
    world.serves("orders", "GET /api/orders/open")
    world.calls("orders", "${PEER}/api/orders/open")
    world.file("edge/nginx.conf", "server { location /api/ { proxy_pass http://orders; } }")
    assert world.edges() == ["edge > orders"]


@pytest.mark.parametrize(("key", "expected"), [("SOLR_URL", []), ("API_URL", ["orders > relay"])])
def test_a_default_port_places_no_setting_that_is_for_another_program(world, key, expected):
    world.listens("relay", 8081)
    world.calls("orders", f"${{{key}:http://localhost:8081}}/documents/search")
    assert world.edges() == expected


def test_a_gateway_in_front_comes_before_a_front_ends_own_catch_all(world):
    world.serves("orders", "GET /orders/open")
    world.serves("site", "GET /api/{*}")
    world.calls("site", "/api/orders/open")
    rules = "location /api/ { proxy_pass http://orders/; } location / { proxy_pass http://site; }"
    world.file("edge/nginx.conf", f"server {{ {rules} }}")
    assert world.outcomes() == ["edge > orders GET /orders/open gateway_route"]


def test_django_projects_that_share_a_manifest_are_services_of_their_own(world):
    write(
        world, {"code/pyproject.toml": '[project]\nname = "code"\ndependencies = ["django"]', "code/Dockerfile": NODE}
    )
    for name in ("desk", "mailer"):
        write(world, {f"code/apps/{name}/manage.py": "import django", f"code/apps/{name}/views.py": ""})
    assert services(world) == ["code/apps/desk", "code/apps/mailer"]


@pytest.mark.parametrize(("folder", "is_named"), [("common", True), ("scripts", False), ("desk", False)])
def test_requests_in_source_that_nothing_owns_are_named(world, folder, is_named):
    files = {f"{folder}/client.py": 'from townhall import gateway\ngateway.get("/v1/zones/open")'}
    for name in ("desk", "zones"):
        files |= {f"{name}/requirements.txt": "flask", f"{name}/main.py": "print()"}
    write(world, files)
    notices = world.scan().diagnostics.notices
    expected = [("unowned_requests", ["common/client.py:2"])] if is_named else []
    assert [(notice.kind, list(map(str, notice.sites))) for notice in notices] == expected
