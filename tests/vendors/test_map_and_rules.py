import pytest

import contractgraph as cg
from tests.vendors.kit import scanned

SYSTEM = {
    "web/package.json": '{"name": "web", "dependencies": {"openai": "4"}, "devDependencies": {"stripe": "1"}}',
    "web/chat.js": 'import OpenAI from "openai";\nnew OpenAI({ baseURL: "https://api.groq.com/openai/v1" });',
    "stripe/requirements.txt": "requests",
    "stripe/main.py": 'import requests\nrequests.post("https://api.stripe.com/v1/charges")',
}


def test_vendors_are_external_services(tmp_path):
    system = scanned(tmp_path, SYSTEM)
    assert [one.id for one in system.services if one.kind == "external"] == ["groq", "stripe-vendor"]
    edges = [(edge.source, edge.target, edge.kind) for edge in system.graph.edges]
    assert edges == [("stripe", "stripe-vendor", "external"), ("web", "groq", "external")]


def test_a_client_may_be_renamed_in_another_file(tmp_path):
    files = {
        "chat/requirements.txt": "openai",
        "chat/sdk.py": "from openai import OpenAI as Model",
        "chat/main.py": 'from sdk import Model\nopenai_key = "k"\nModel(base_url="https://api.groq.com/openai/v1")',
    }
    assert [edge.target for edge in scanned(tmp_path, files).graph.edges] == ["groq"]


def test_a_saved_extract_knows_where_an_sdk_is_pointed(tmp_path):
    system = scanned(tmp_path / "shop", SYSTEM)
    cg.save_extract(tmp_path / "shop", tmp_path / "shop.json")
    assert [edge.target for edge in cg.scan(tmp_path / "shop.json").graph.edges] == [
        edge.target for edge in system.graph.edges
    ]


@pytest.mark.parametrize(
    ("target", "sites"),
    [
        ("groq", ["web/package.json:1"]),
        ("tag:ai", ["web/package.json:1"]),
        ("tag:vendor:stripe", ["stripe/main.py:2"]),
        ("tag:vendor", ["stripe/main.py:2", "web/package.json:1"]),
        ("tag:vendor:openai", []),
    ],
)
def test_a_rule_forbids_a_vendor(target, sites, tmp_path):
    config = f'[[rules]]\nkind = "forbid"\nsource = "*"\ntarget = "{target}"'
    result = scanned(tmp_path, {**SYSTEM, "contractgraph.toml": config}).check()
    assert sorted(str(site) for one in result.violations for site in one.sites) == sites
    assert (result.status == "failed") == bool(sites)


def test_a_rule_against_an_absent_vendor_is_idle_only_if_misspelt(tmp_path):
    system = scanned(tmp_path, SYSTEM)
    idle = {
        name: bool(system.check([{"kind": "forbid", "source": "*", "target": f"tag:vendor:{name}"}]).unused)
        for name in ("openai", "opneai")
    }
    assert idle == {"openai": False, "opneai": True}
