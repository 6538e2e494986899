"""Where a route stands, and the routers whose prefix or paths are not in plain sight."""

import pytest

import contractgraph as cg

HAPI = {
    "main.js": """
        const Hapi = require("@hapi/hapi");
        const server = Hapi.server({});
        ["bins", "vans"].map((name) => server.register({ plugin: require(`./${name}`), routes: { prefix: "/v4" } }));
        server.register(require("./probe"));""",
    "bins/index.js": """
        const show = require("./show");
        module.exports = { register(server) { server.route([show()]); } };""",
    "bins/show.js": """
        module.exports = () => ({
            method: "GET",
            path: "/bins/{id}",
        });""",
    "vans.js": 'module.exports = { register(server) { server.route({ method: "PUT", path: "/vans" }); } };',
    "probe.js": 'module.exports = { register(server) { server.route({ method: "GET", path: "/probe" }); } };',
}
EXPRESS = """
    const app = require("express")();
    const routes = [
        { method: "get", path: "/bins", handler() {} },
        { method: "post", path: "/bins", handler() {} },
        { method: "get", path: "/vans", handler() {} },
    ];
    for (const { method, path, handler } of routes) app[method](path, handler);"""
FLASK = """
    import flask; app = flask.Flask(__name__)
    ROUTES = [
        ("GET", "/bins", print),
        ("POST", "/bins", print),
        ("GET", "/vans", print),
    ]
    for method, path, view in ROUTES: app.add_url_rule(path, view_func=view, methods=[method])"""


def write(world, service, files):
    world.service(service)
    for path, text in files.items():
        world.file(f"{service}/{path}", text)


def routes(world):
    found = (c for c in world.scan().contracts if (c.type, c.role) == ("http", "provider"))
    return {route.key: [str(site).removeprefix("depot/") for site in (route.site, *route.via)] for route in found}


def test_plugins_loaded_by_name_have_their_prefix_and_stand_at_their_paths(world):
    write(world, "depot", HAPI)
    assert routes(world) == {
        "GET /v4/bins/{}": ["bins/show.js:3", "bins/index.js:2"],
        "PUT /v4/vans": ["vans.js:1"],
        "GET /probe": ["probe.js:1"],
    }


@pytest.mark.parametrize(("file", "source"), [("main.js", EXPRESS), ("app.py", FLASK)])
def test_a_route_of_a_table_stands_at_its_row(world, file, source):
    write(world, "depot", {file: source})
    assert routes(world) == {
        "GET /bins": [f"{file}:3", f"{file}:7"],
        "POST /bins": [f"{file}:4", f"{file}:7"],
        "GET /vans": [f"{file}:5", f"{file}:7"],
    }


def test_a_route_that_moves_to_another_file_is_no_change(world):
    write(world, "depot", HAPI)
    before = world.scan()
    (world.root / "depot/bins/show.js").rename(world.root / "depot/bins/read.js")
    world.file("depot/bins/index.js", HAPI["bins/index.js"].replace("./show", "./read"))
    assert not cg.diff(before, world.scan()).changes


@pytest.mark.parametrize(
    ("handlers", "expected"),
    [
        ("@OnPost() open() {}\n@OnPost() close() {}\n@OnGet() index() {}", ["GET ", "POST /close", "POST /open"]),
        ("@OnPost() create() {}\n@OnGet('all') list() {}\n@OnEvent('made') hear() {}", ["GET /all", "POST "]),
    ],
)
def test_a_house_decorator_takes_the_name_of_its_function_only_if_paths_would_clash(world, handlers, expected):
    source = "import { RestController, OnGet, OnPost, OnEvent } from 'kit';\n@RestController({ prefix: 'gates' })"
    write(world, "depot", {"gates.ts": f"{source}\nexport class Gates {{\n{handlers}\n}}"})
    assert sorted(key.replace("/{*}/gates", "") for key in routes(world)) == expected


@pytest.mark.parametrize(
    ("folder", "is_read"), [("features/step_definitions", False), ("load-tests", False), ("features/steps", True)]
)
def test_steps_and_load_tests_serve_nothing(world, folder, is_read):
    write(world, "depot", {f"{folder}/main.js": EXPRESS})
    assert bool(routes(world)) is is_read


def test_a_setting_that_leads_back_to_a_caller_without_the_route_is_overruled(world):
    world.serves("depot", "GET /bins")
    world.serves("permits", "GET /internal/permits", "GET /bins")
    world.sets("depot", "CHECK_HOST", "depot")
    world.calls("depot", "http://${CHECK_HOST}/internal/permits")
    world.calls("depot", "http://${CHECK_HOST}/bins")
    world.calls("depot", "http://depot/internal/permits")
    assert [outcome.split()[0] for outcome in world.outcomes()] == ["permits", "depot", "depot"]


@pytest.mark.parametrize(("prefix", "strategy"), [("internal/depot", "calls_fit"), ("old/yard", "prefix_stripped")])
def test_two_calls_settle_the_prefix_at_a_named_service_if_they_agree(world, prefix, strategy):
    world.serves("depot", "GET /internal/depot/bins", f"GET /{prefix}/vans")
    world.calls("hall", "${DEPOT_URL}/bins")
    world.calls("hall", "${DEPOT_URL}/vans")
    assert [outcome.split()[-1] for outcome in world.outcomes()] == [strategy, strategy]


def test_lists_of_segments_are_paths(world):
    world.serves("depot", "GET /api/bins/:id", "GET /api/vans", "PUT /api/vans/route", "GET /api/vans/route")
    source = """
        import { useItems, useChange } from "kit";
        export const bin = (id) => useItems({ path: ["api", "bins", id] });
        export const vans = () => useItems({ path: ["api", "vans"] });
        export const send = () => useChange({ method: "PUT", compute: () => ({ path: ["api", "vans", "route"] }) });"""
    write(world, "hall", {"main.js": source})
    assert [outcome.rpartition(" ")[0] for outcome in world.outcomes()] == [
        "depot GET /api/bins/{}",
        "depot GET /api/vans",
        "depot PUT /api/vans/route",
    ]


def test_the_way_to_a_field_is_no_path(world):
    world.serves("depot", "GET /bins/size", "GET /vans/load", "GET /gates/code")
    fields = ('"bins", "size"', '"vans", "load"', '"gates", "code"')
    write(world, "hall", {"main.js": "\n".join(f"context.addIssue({{ path: [{field}] }});" for field in fields)})
    assert world.outcomes() == []


def test_a_package_that_is_named_after_curl_is_no_request(world):
    write(world, "hall", {"plan.sh": "deps=(\n  core/curl\n)\n/usr/bin/curl $DEPOT_URL/bins\n"})
    world.serves("depot", "GET /bins")
    assert not [key for key in world.keys("consumer") if "curl" in key]
    assert "hall GET /bins" in world.keys("consumer")


def test_requirements_in_a_nested_folder_are_the_projects_own(world):
    world.file("hall/requirements/parts/requirements_base.txt", "permits-client\n")
    world.file("hall/Dockerfile", 'FROM python\nCOPY . .\nCMD ["python", "main.py"]')
    world.file("hall/main.py", "from permits_client import check\ncheck()")
    world.file("client/pyproject.toml", '[project]\nname = "permits-client"')
    world.file("client/permits_client/__init__.py", 'import requests\ndef check(): requests.get("http://permits/a")')
    world.serves("permits", "GET /a")
    assert world.edges() == ["hall > permits"]


@pytest.mark.parametrize(("last", "strategy"), [("v4", "calls_fit"), ("old", "prefix_stripped")])
def test_calls_that_agree_on_the_prefix_of_unmounted_routes_are_no_guess(world, last, strategy):
    world.serves("depot", "GET /bins/full", "GET /vans/idle", "GET /gates/open", needs_mount=True, router="all")
    for caller, path in (("hall", "v4/bins/full"), ("desk", "v4/vans/idle"), ("shop", f"{last}/gates/open")):
        world.calls(caller, f"${{BASE}}/{path}")
    assert {outcome.split()[-1] for outcome in world.outcomes()} == {strategy}


def test_a_list_of_segments_takes_the_methods_that_its_callback_gives(world):
    world.serves("depot", *(f"{method} /api/vans/route" for method in ("GET", "PUT", "DELETE")))
    source = """
        import { useChange } from "kit";
        useChange({ path: ["api", "vans", "route"], compute: (to) => ({ method: to ? "PUT" : "DELETE" }) });"""
    write(world, "hall", {"main.js": source})
    assert [outcome.split()[1] for outcome in world.outcomes()] == ["DELETE", "PUT"]


def test_a_url_that_is_glued_to_a_path_is_no_call(world):
    world.calls("hall", "http://depot/apihttp://depot/api/bins")
    world.calls("hall", "http://depot/fetch/http://depot/bins")
    assert world.keys("consumer") == ["hall GET /fetch/http:/depot/bins"]


def test_an_ember_app_in_pods_has_its_adapter_and_settings_and_serves_no_page(world):
    world.file("hall/package.json", '{"name": "hall", "devDependencies": {"ember-cli": "5"}}')
    adapter = """
        import RESTAdapter from "@ember-data/adapter/rest";
        import ENV from "hall/config/environment";
        export default RESTAdapter.extend({ host: ENV.APP.HOST, namespace: ENV.APP.VERSION });"""
    pages = "\n".join(f"this.route('{name}', {{ path: '/{name}/all' }}, function () {{}});" for name in "abc")
    files = {
        "config/environment.js": 'module.exports = () => ({ APP: { HOST: "http://depot", VERSION: "v4" } });',
        "app/application/adapter.js": adapter,
        "app/bins/route.js": 'export default { model() { return this.store.findAll("bin"); } };',
        "app/router.js": f"Router.map(function () {{\n{pages}\n}});",
    }
    write(world, "hall", files)
    for name in "abc":
        world.calls("desk", f"${{BASE}}/{name}/all")
    assert "hall GET /v4/bins" in world.keys("consumer")
    assert not routes(world)


def test_a_key_of_a_response_is_no_path(world):
    world.serves("depot", "* /internal/bins")
    source = """
        import requests
        def size(id):
            found = requests.post("http://depot/internal/bins?all=1").json()
            return found.get(f"bin/{id}/size"), found.get(f"bin/{id}/name")"""
    write(world, "hall", {"main.py": source})
    assert world.keys("consumer") == ["hall POST /internal/bins"]


def test_a_request_with_a_base_of_another_name_goes_where_its_siblings_go(world):
    world.serves("depot", "GET /v4/bins/:id/size", "PUT /v4/vans/:id/route", "GET /v4/gates/:id")
    source = """
        const options = (method, url) => ({ method, url });
        export const size = (apiUri, id) => options("GET", `${apiUri}/v4/bins/${id}/size`);
        export const send = (apiUri, id) => options("PUT", `${apiUri}/v4/vans/${id}/route`);
        export const gate = (job, id) => options("GET", `${job.serverUri}/v4/gates/${id}`);"""
    write(world, "hall", {"main.js": source})
    assert "depot GET /v4/gates/{} unique_path" in world.outcomes()


def test_a_record_with_a_handler_and_a_list_of_methods_is_no_call(world):
    paths = ("bins/{id}/items", "vans/{id}/stops", "gates/{id}/keys")
    world.serves("depot", *(f"GET /{path}" for path in paths))
    source = 'import { app } from "@azure/functions";'
    for path in paths:
        source += f'\napp.http("It", {{\n  handler: show,\n  methods: ["GET"],\n  route: "{path}"\n}});'
    write(world, "depot", {"main.ts": source})
    assert world.keys("consumer") == []
