"""A Polylith workspace: the projects are the services, and their code lies in `bases` and `components`."""

from pathlib import Path

import pytest

import contractgraph as cg
from tests.kit import write

HOUSE = (Path(__file__).parents[1] / "fixtures/dialects/returned-routes/house.py").read_text()
BRICKS = {
    "poetry": '[tool.poetry]\npackages = [{{include = "acme/{0}", from = "../../bases"}},'
    ' {{include = "acme/views", from = "../../components"}}]',
    "polylith": '[tool.polylith.bricks]\n"../../bases/acme/{0}" = "acme/{0}"\n'
    '"../../components/acme/views" = "acme/views"',
    "hatch": '[tool.hatch.build.force-include]\n"../../bases/acme/{0}" = "acme/{0}"\n'
    '"../../components/acme/views" = "acme/views"\n"../../../outside" = 1',
}
VIEWS = """
import httpx
from acme.views.house import HouseBlueprint

def reserve():
    httpx.post("http://stock/stock/reservations")

class Orders(HouseBlueprint):
    def add(self):
        def _add(request):
            reserve()
        return "/orders", ["POST"], _add

class Reservations(HouseBlueprint):
    def add(self):
        return "/reservations", ["POST"], lambda request: None
"""
MAIN = """
from sanic import Sanic
from acme.views.pages import {0}
Sanic("app").blueprint({0}(name="it", url_prefix="/{1}").blueprint())
"""
DEV_CONTAINER = """
services:
  dev: {image: "mcr.microsoft.com/devcontainers/python:3", volumes: ["../:/workspace"], entrypoint: sleep infinity}
"""


@pytest.mark.parametrize("tool", BRICKS)
def test_each_project_has_the_routes_and_calls_that_its_base_takes_from_the_components(tmp_path, tool):
    files = {
        "pyproject.toml": '[project]\nname = "acme"\ndependencies = ["sanic"]',
        ".devcontainer/docker-compose.yml": DEV_CONTAINER,
        "components/acme/views/__init__.py": "",
        "components/acme/views/house.py": HOUSE,
        "components/acme/views/pages.py": VIEWS,
    }
    for name, view in (("shop", "Orders"), ("stock", "Reservations")):
        files[f"projects/{name}/pyproject.toml"] = f'[project]\nname = "{name}"\n' + BRICKS[tool].format(f"{name}_api")
        files[f"bases/acme/{name}_api/__init__.py"] = ""
        files[f"bases/acme/{name}_api/main.py"] = MAIN.format(view, name)
    graph = cg.scan(write(tmp_path, files))
    assert [service.id for service in graph.services if service.kind == "service"] == ["shop", "stock"]
    assert sorted((one.service, one.role, one.key) for one in graph.contracts if one.type == "http") == [
        ("shop", "consumer", "POST /stock/reservations"),
        ("shop", "provider", "POST /shop/orders"),
        ("stock", "provider", "POST /stock/reservations"),
    ]


def test_a_commit_linter_s_rule_makes_no_service_of_the_repository(tmp_path):
    files = {"gitlint/emoji.py": 'import requests\nrequests.get("https://emoji.example/list.json")'}
    for name in ("shop", "stock"):
        files |= {f"src/{name}/requirements.txt": "flask", f"src/{name}/main.py": "print()"}
    graph = cg.scan(write(tmp_path, files))
    assert [service.id for service in graph.services if service.kind == "service"] == ["shop", "stock"]


def test_a_package_that_is_taken_from_a_neighbouring_project_leaves_that_one_library(tmp_path):
    files = {
        "kit/pyproject.toml": '[tool.poetry]\nname = "kit"\npackages = [{include = "common", from = "src"}]',
        "kit/src/common/__init__.py": "def now(): ...",
    }
    for name in ("shop", "stock"):
        packages = '[{include = "common", from = "../kit/src"}]'
        files[f"{name}/pyproject.toml"] = f'[tool.poetry]\nname = "{name}"\npackages = {packages}'
        files[f"{name}/main.py"] = "from common import now"
    graph = cg.scan(write(tmp_path, files))
    assert {one.id: one.kind for one in graph.services} == {"kit": "library", "shop": "service", "stock": "service"}
