"""A document provides routes where a server is made from it, or where a service's own routes can't be read."""

import pytest

from contractgraph.model.facts.http import UnreadRoutes

SPEC = """
openapi: 3.0.0
info: {title: Things}
servers: [{url: /v1}]
paths:
  /bins/{id}: {get: {operationId: bins.showBin}}
  /shelves: {get: {}}
  /aisles: {get: {}}
  /docks: {get: {}}
"""
SERVED = [f"stock GET /v1/{path}" for path in ("aisles", "bins/{}", "docks", "shelves")]


@pytest.mark.parametrize(("package", "served"), [("openapi-backend", SERVED), ("swagger-client", [])])
def test_a_server_that_calls_a_peer_at_one_of_its_own_paths_keeps_its_document(world, package, served):
    world.calls("stock", "${PEER}/v1/shelves")
    world.file("stock/main.js", f'require("{package}")({{ definition: "./spec/things.yaml" }})')
    world.file("stock/spec/things.yaml", SPEC)
    world.file("stock/billing/things.yaml", SPEC.replace("/v1", "/v9"))
    assert world.keys("provider") == served


def test_a_handler_is_found_by_its_operation_id_or_by_its_file(world):
    world.service("stock")
    world.file("stock/main.js", 'require("hapi-openapi")({ api: "things.yaml" })\nfunction showBin() {}')
    world.file("stock/handlers/shelves.js", "module.exports = {\n  get: function () {},\n}")
    world.file("stock/things.yaml", SPEC)
    routes = [one for one in world.scan().contracts if one.type == "http" and one.address.handler]
    assert {one.key: str(one.address.handler) for one in routes} == {
        "GET /v1/bins/{}": "stock/main.js:2",
        "GET /v1/shelves": "stock/handlers/shelves.js:2",
    }


def share_a_library(world):
    for name in ("stock", "mailer"):
        manifest = f'{{"name": "{name}", "scripts": {{"start": "node ."}}, "dependencies": {{"@acme/core": "1"}}}}'
        world.file(f"{name}/package.json", manifest)
        world.file(f"{name}/main.js", 'require("@acme/core")')
    world.file("core/package.json", '{"name": "@acme/core"}')
    world.file("core/index.js", "1")


@pytest.mark.parametrize("doubt", [None, "all routes read", "no caller", "calls it", "client", "served elsewhere"])
def test_a_library_s_document_stands_in_for_routes_that_were_not_read(world, doubt):
    share_a_library(world)
    world.file("core/clients/things.yaml" if doubt == "client" else "core/things.yaml", SPEC)
    if doubt != "all routes read":
        world.add("stock", UnreadRoutes, reason="computed")
    for path in () if doubt == "no caller" else ("shelves", "aisles"):
        world.calls("web", f"${{BASE}}/v1/{path}")
    if doubt == "calls it":
        world.calls("stock", "${BASE}/v1/docks")
    if doubt == "served elsewhere":
        world.serves("depot", "GET /v1/shelves", "GET /v1/aisles")
    assert [key for key in world.keys("provider") if not key.startswith("depot")] == ([] if doubt else SERVED)


@pytest.mark.parametrize(("host", "served"), [("stock", SERVED), ("depot", [])])
def test_a_library_s_document_is_served_by_the_user_that_its_calls_go_to(world, host, served):
    share_a_library(world)
    world.file("core/things.yaml", SPEC)
    for path in ("shelves", "aisles"):
        world.calls("web", f"http://{host}/v1/{path}")
    assert world.keys("provider") == served
