"""Which service an image runs, where it is built from several."""

import json

import pytest

from contractgraph.deploy.entry_points import program_names

PAGES = {"name": "pages", "scripts": {"start": "vite"}, "devDependencies": {"svelte": "5"}}
GO_MAIN = "package main\nfunc main() {}"
DOTNET = '<Project Sdk="Microsoft.NET.Sdk.Web"/>'


@pytest.fixture
def shop(world):
    world.root /= "shop"
    return world


def front_end(world, folder="pages", **manifest):
    world.file(f"{folder}/package.json", json.dumps(PAGES | manifest))
    world.file(f"{folder}/main.js", "1")


def go_module(world, *mains):
    world.file("go.mod", "module x.io/m\nrequire x.io/log v1.0.0")
    for main in mains:
        world.file(f"{main}/main.go", GO_MAIN)


def runner_of(world, deployment):
    (service,) = (service for service in world.scan().services if deployment in (service.id, *service.aliases))
    return service.path


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("/usr/bin/shop checkout --port 80", ("shop", "checkout")),
        ("sh -c './migrate && exec ./shop'", ("shop",)),
        ("/entrypoint.sh shop", ("shop",)),
        ("dotnet /app/Shop.Api.dll", ("Shop.Api",)),
        ("java -Xmx1g -jar /shop-api-1.2.0.jar", ("shop-api",)),
        ("--password hunter", ()),
        ("shop login hunter", ("shop", "login")),
        ("python manage.py runserver", ()),
    ],
)
def test_a_command_names_its_program_and_none_of_its_arguments(command, names):
    assert program_names(command) == names


def test_a_front_end_published_under_the_products_name_does_not_take_its_image(shop):
    front_end(shop, name="shop")
    shop.file("orders/requirements.txt", "flask")
    shop.file("orders/app.py", "")
    shop.file("Dockerfile", "FROM node AS pages\nCOPY pages .\nFROM python\nCOPY orders .\nCOPY --from=pages /dist .")
    shop.file("compose.yaml", "services: {main: {image: acme/shop}}")
    assert runner_of(shop, "main") == "orders"


@pytest.mark.parametrize(("last_stage", "path"), [("alpine", "."), ("nginx", "pages")])
def test_an_image_runs_what_it_compiles_unless_a_web_server_ends_it(shop, last_stage, path):
    front_end(shop)
    go_module(shop, "cmd")
    shop.file("Dockerfile", f"FROM node\nCOPY pages .\nFROM golang\nCOPY . .\nFROM {last_stage}")
    shop.file("compose.yaml", "services: {main: {build: .}}")
    assert runner_of(shop, "main") == path


@pytest.mark.parametrize(
    "service",
    ["build: {context: ., target: chores}", "image: shop/chores", "image: acme/shop, command: dotnet Jobs.dll"],
)
def test_a_stage_or_a_command_says_which_program_runs(shop, service):
    for name in ("Web", "Jobs"):
        shop.file(f"src/{name}/{name}.csproj", DOTNET)
        shop.file(f"src/{name}/Program.cs", "")
    stages = 'FROM base AS chores\nCMD ["dotnet", "Jobs.dll"]\nFROM base\nCMD ["dotnet", "Web.dll"]'
    shop.file("Dockerfile", f"FROM mcr.microsoft.com/dotnet/sdk AS base\nCOPY . .\n{stages}")
    shop.file("compose.yaml", f"services: {{nightly: {{{service}}}}}")
    assert runner_of(shop, "nightly") == "src/Jobs"


@pytest.mark.parametrize(("image", "path"), [("getacme/billing", "acme-billing"), ("other/billing", None)])
def test_an_image_may_leave_out_the_name_of_its_publisher(world, image, path):
    world.service("acme-billing")
    world.file("compose.yaml", f"services: {{main: {{image: {image}}}}}")
    assert runner_of(world, "main") == path


@pytest.mark.parametrize(("image", "path"), [("acme/shop-server", "server"), ("acme/mail-server", None)])
def test_a_role_names_a_module_after_the_products_name_only(shop, image, path):
    shop.service("server")
    shop.file("compose.yaml", f"services: {{main: {{image: {image}}}}}")
    assert runner_of(shop, "main") == path


def test_a_folder_names_the_one_service_that_its_image_builds(shop):
    for folder in ("rating/src/Api", "rating/Benchmarks"):
        shop.file(f"{folder}/Main.csproj", DOTNET)
        shop.file(f"{folder}/Program.cs", "")
    shop.file("rating/deploy/Dockerfile", "FROM mcr.microsoft.com/dotnet/sdk\nCOPY . .")
    shop.file("compose.yaml", "services: {main: {image: acme/rating}}")
    assert runner_of(shop, "main") == "rating/src/Api"


def test_a_top_folder_that_only_starts_the_services_below_it_is_none(shop):
    front_end(shop)
    shop.service("server")
    shop.file("package.json", '{"name": "shop", "scripts": {"start": "node start.js"}}')
    shop.file("start.js", "1")
    shop.file("Dockerfile", "FROM node\nCOPY pages pages\nCOPY server server\nCOPY start.js .")
    shop.file("compose.yaml", "services: {main: {build: .}}")
    assert runner_of(shop, "main") == "server"
    assert [service.id for service in shop.system.services if service.kind == "service"] == ["pages", "server"]


@pytest.mark.parametrize(
    "deployment",
    [
        "services: {{a: {{image: acme/shop, command: [shop, {}]}}, b: {{image: acme/shop, command: [shop, {}]}}}}",
        """
kind: Deployment
apiVersion: apps/v1
metadata: {{name: a}}
spec:
  template:
    spec:
      containers:
        - name: a
          image: acme/shop
          args:
            - {}
          env: []
        - name: b
          image: acme/shop
          command: ["/bin/shop"]
          args: ["{}"]""",
    ],
)
@pytest.mark.parametrize(("names", "path"), [(("orders", "stock"), "cmd/orders"), (("server", "worker"), ".")])
def test_subcommands_that_are_deployed_apart_are_services(shop, deployment, names, path):
    go_module(shop)
    imports = "".join(f'\t"x.io/m/cmd/{name}/commands"\n' for name in (*names, "version"))
    shop.file("cmd/main.go", f"package main\nimport (\n{imports})\nfunc main() {{}}")
    for name in (*names, "version"):
        shop.file(f"cmd/{name}/commands/run.go", "package commands")
    shop.file("deploy.yaml", deployment.format(*names))
    assert runner_of(shop, "a") == path
    assert "version" not in [service.id for service in shop.system.services]


@pytest.mark.parametrize(("needs", "is_service"), [({"angular": "1"}, True), ({"bootstrap": "5"}, False)])
def test_an_application_in_a_servers_folder_is_a_service_but_its_assets_are_not(shop, needs, is_service):
    shop.file("Web/Web.csproj", DOTNET)
    shop.file("Web/Program.cs", "")
    front_end(shop, "Web/ClientApp", devDependencies=needs)
    assert ("ClientApp" in [service.id for service in shop.scan().services]) == is_service


def test_a_compose_file_may_be_run_from_the_top_of_the_repository(shop):
    shop.service("orders")
    shop.file("orders/Dockerfile", "FROM node\nCOPY . .")
    shop.file("stacks/compose.yaml", "services: {main: {build: ./orders}}")
    assert runner_of(shop, "main") == "orders"


def test_a_program_that_nothing_deploys_and_that_talks_to_nothing_is_a_tool(shop):
    go_module(shop, "cmd/orders", "cmd/stock", "cmd/spellcheck")
    shop.file("go.mod", "module x.io/m\nrequire github.com/lib/pq v1.0.0")
    shop.file("cmd/stock/main.go", 'package main\nimport _ "github.com/lib/pq"\nfunc main() {}')
    routes = 'package main\nimport "net/http"\nfunc main() { http.HandleFunc("/orders", nil) }'
    shop.file("cmd/orders/main.go", routes)
    shop.file("compose.yaml", "services: {orders: {image: acme/orders}}")
    assert [service.id for service in shop.scan().services if service.kind == "service"] == ["orders", "stock"]


def test_a_build_argument_says_which_service_a_shared_dockerfile_builds(shop):
    shop.service("orders")
    shop.service("stock")
    shop.file("Dockerfile", "FROM node\nARG SERVICE\nCOPY . .")
    shop.file("compose.yaml", "services: {main: {build: {context: ., args: {SERVICE: stock}}}}")
    assert runner_of(shop, "main") == "stock"


@pytest.mark.parametrize(("framework", "files", "edges"), [("vue", 10, 1), ("vue", 2, 0), ("jquery", 10, 0)])
def test_a_front_end_may_keep_its_manifest_beside_the_servers(shop, framework, files, edges):
    shop.file("requirements.txt", "flask")
    shop.file("app.py", 'import flask\napp = flask.Flask("a")\n@app.get("/api/orders")\ndef orders(): ...')
    shop.file("package.json", json.dumps({"dependencies": {framework: "3"}}))
    for number in range(files):
        shop.file(f"client/page{number}.js", 'fetch("/api/orders")')
    assert shop.edges() == ["client > shop"] * edges


def test_a_workspace_with_one_dockerfile_for_its_crates_is_no_service(shop):
    shop.file("rust/Cargo.toml", '[workspace]\nmembers = ["a", "b"]')
    shop.file("rust/Dockerfile", 'FROM rust\nCOPY . .\nCMD ["/start.sh"]')
    shop.file("rust/start.sh", "exec $PACKAGE")
    for folder, name in (("a", "relay"), ("b", "gateway")):
        shop.file(f"rust/{folder}/Cargo.toml", f'[package]\nname = "shop-{name}"')
        shop.file(f"rust/{folder}/src/main.rs", "fn main() {}")
    shop.file("compose.yaml", "services: {main: {build: rust, image: registry.test/shop/debug/relay}}")
    assert runner_of(shop, "main") == "rust/a"
