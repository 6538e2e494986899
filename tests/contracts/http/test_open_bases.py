"""Calls whose base is a setting with no value in the repository."""

import pytest

from tests.world import World


@pytest.fixture
def world(tmp_path):
    return World(tmp_path / "shop")


def front_end(world):
    world.file("pages/package.json", '{"scripts": {"start": "vite"}, "devDependencies": {"vue": "3"}}')
    world.file("pages/main.js", "1")


def test_the_path_of_a_graphql_endpoint_names_no_service(world):
    world.serves("pages", "POST /graphql")
    world.calls("importer", "${TARGET}/graphql", "POST")
    assert world.edges() == []


@pytest.mark.parametrize("server", ["server", "api", "shop-backend"])
def test_a_front_ends_api_is_the_products_back_end(world, server):
    front_end(world)
    world.serves(server, "GET /orders")
    world.serves("archive", "GET /orders")
    world.calls("pages", "${VITE_API_URL}/orders")
    assert world.outcomes() == [f"{server} GET /orders base_resolved"]


@pytest.mark.parametrize("servers", [("billing-api", "archive"), ("server", "backend")])
def test_a_front_ends_api_stays_open_without_one_back_end(world, servers):
    front_end(world)
    for server in servers:
        world.serves(server, "GET /orders")
    world.calls("pages", "${VITE_API_URL}/orders")
    assert world.outcomes() == ["ambiguous_provider"]


@pytest.mark.parametrize(("key", "edges"), [("NEO4J_HOST", []), ("CORE_HOST", ["reports > core"])])
def test_a_databases_host_is_not_the_service_of_that_name(world, key, edges):
    world.serves("core", "GET /orders")
    world.service("reports")
    world.file("reports/main.js", f"connect(process.env.{key})")
    world.file("compose.yaml", f"services: {{reports: {{build: reports, environment: {{{key}: core}}}}}}")
    assert world.edges() == edges


def test_a_sample_of_a_proxy_is_not_run_by_the_service_around_it(world):
    world.serves("core", "GET /orders")
    world.service("tool")
    world.file("tool/contrib/nginx.conf", "server { location / { proxy_pass http://core; } }")
    assert world.edges() == ["contrib > core"]
