"""Callers that are known only from how their texts fit, and those that may be there unseen."""

import pytest

import contractgraph as cg
from tests.change.kit import compose, edited, fates, lay_out, only
from tests.servers.kit import asker

PAY = {
    "compose.yaml": compose("pay", "orders") + "    environment:\n      PAY_URL: http://pay:8000\n",
    "pay/requirements.txt": "fastapi\n",
    "pay/main.py": """
        from fastapi import APIRouter, FastAPI
        app, router = FastAPI(), APIRouter()
        @router.get("/charges/latest")
        def latest(): ...
        @router.post("/charges/{charge}/refunds")
        def refund(charge): ...
        @router.get("/charges/{charge}/receipt")
        def receipt(charge): ...
        app.include_router(router, prefix="")
        """,
    "orders/requirements.txt": "requests\n",
    "orders/main.py": 'import os, requests\nrequests.get(os.environ["PAY_URL"] + "/charges/latest")\n',
}
SCRIPT = PAY | {"orders/nightly.py": 'from jobs import later\nlater(f"/charges/{charge}/refunds")\n'}
CLIENT = PAY | {
    "orders/main.py": """
        from house import Base
        class PayClient(Base):
            def latest(self):
                return self.get("/charges/latest")
            def refund(self, charge):
                return self.post(f"/charges/{charge}/refunds")
            def receipt(self, charge):
                return self.get(f"/charges/{charge}/receipt")
        """,
}
RENAME = ("pay/main.py", "refunds", "reversals")


@pytest.mark.parametrize(
    ("edits", "line"),
    [
        ((), 2),
        ((("orders/nightly.py", "from", "import os\nfrom"),), 3),
        ((("orders/nightly.py", 'refunds")', 'refunds", retries=2)'),), 2),
    ],
)
def test_a_lead_that_still_names_a_renamed_route_blocks(compare, edits, line):
    assert only(compare.scan(SCRIPT).diagnostics.leads).words == 2
    change = only(compare(SCRIPT, RENAME, *edits).blocking)
    assert fates(change) == [("orders", f"orders/nightly.py:{line}", "broken")]


@pytest.mark.parametrize("edit", [("refunds", "reversals"), (None,)])
def test_a_lead_that_goes_with_the_route_does_not(compare, edit):
    assert not compare(SCRIPT, RENAME, ("orders/nightly.py", *edit)).blocking


def test_a_lead_with_one_word_only_warns(compare):
    files = edited(
        SCRIPT,
        ("pay/main.py", "/charges/{charge}/refunds", "/api/refunds"),
        ("orders/nightly.py", "/charges/{charge}", "/api"),
    )
    diff = compare(files, RENAME)
    assert not diff.blocking
    assert fates(only(diff.changes)) == [("orders", "orders/nightly.py:2", "unknown")]


@pytest.mark.parametrize("prefix", ["", "/api/v1"])
@pytest.mark.parametrize("edits", [(), (("orders/main.py", "import Base", "import Base, Other"),)])
def test_renaming_every_route_does_not_erase_an_inferred_client(compare, prefix, edits):
    files = edited(CLIENT, ("pay/main.py", 'prefix=""', f'prefix="{prefix}"'))
    diff = compare(files, ("pay/main.py", "charges", "payments"), *edits)
    assert sorted(str(one.site) for change in diff.blocking for one in change.consumers) == [
        f"orders/main.py:{line}" for line in (4, 6, 8)
    ]
    assert not compare(files, *((file, "charges", "payments") for file in ("pay/main.py", "orders/main.py"))).blocking


def test_a_learned_prefix_does_not_follow_the_provider(compare):
    files = edited(CLIENT, ("pay/main.py", 'prefix=""', 'prefix="/api/v1"'))
    moved = ("pay/main.py", "v1", "v2")
    assert len(compare(files, moved).blocking) == 3
    assert not compare(files, moved, ("orders/house.ini", "version = v2\n")).blocking


@pytest.mark.parametrize(
    ("extra", "subject", "sites"),
    [
        (SCRIPT, "orders", ["orders/nightly.py:2"]),
        (
            {"orders/main.py": 'import os, house\nhouse.Pay(os.environ["PAY_URL"])\n'},
            "orders",
            ["compose.yaml:7", "orders/main.py:2"],
        ),
        ({"orders/any.py": "import requests, sys\nrequests.get(sys.argv[1])\n"}, "orders", ["orders/any.py:2"]),
        (
            {
                "compose.yaml": PAY["compose.yaml"] + "  mobile:\n    build: ./mobile\n",
                "mobile/Dockerfile": "FROM haskell\n",
                "mobile/Main.hs": "main = pure ()\n",
            },
            "mobile",
            [],
        ),
    ],
)
def test_no_view_gives_an_all_clear_where_a_caller_may_be_unseen(compare, extra, subject, sites):
    files = PAY | extra
    diff, system = compare(files, ("pay/main.py", "receipt", "invoice")), compare.scan(files)
    doubt = only(only(diff.changes).doubts)
    assert (doubt.subject, list(map(str, doubt.sites))) == (subject, sites)
    assert f"{subject} may use it" in cg.format_result(diff, "markdown")
    assert "no consumer is known" not in cg.format_result(diff, "markdown")
    assert system.impact("GET /charges/{}/receipt").doubts == (doubt,)
    unused = only(system.graph.unused().contracts.where(key="GET /charges/{}/receipt"))
    assert (unused.doubt, list(map(str, unused.doubt_sites))) == (f"{subject}: {doubt.reason}", sites[:1])


def test_an_all_clear_stands_where_every_caller_was_followed(compare):
    diff = compare(PAY, RENAME)
    assert not only(diff.changes).doubts
    assert "no consumer is known" in cg.format_result(diff, "markdown")


def test_a_lead_is_shown_wherever_its_operation_is_asked_about(compare, tmp_path):
    system, ask = compare.scan(SCRIPT), asker(lay_out(tmp_path, SCRIPT))
    assert "orders 50%: 1 lead" in cg.format_result(system)
    assert only(ask("diagnostics")["leads"])["at"] == "orders/nightly.py:2"
    assert only(ask("impact", target="POST /charges/{}/refunds")["leads"])["at"] == "orders/nightly.py:2"
    assert ask("overview")["services"][0]["gaps"] == "50%: 1 lead"
    assert str(only(system.impact("POST /charges/{}/refunds").leads).site) == "orders/nightly.py:2"
    chain = only(system.explain("nightly.py:2").chains)
    assert (chain.verdict, only(chain.near).key) == ("lead", "POST /charges/{}/refunds")


@pytest.mark.parametrize(
    ("extra", "gap"),
    [
        (SCRIPT, "leads"),
        ({"orders/b.py": 'import requests\nrequests.get("http://pay:8000/nowhere")\n'}, "guessed"),
        ({"orders/b.py": "import requests, sys\nrequests.get(sys.argv[1])\n"}, "unlinked"),
        ({"orders/Main.hs": "main = pure ()\n"}, "unread_files"),
        ({"orders/b.py": 'from kafka import KafkaProducer\nKafkaProducer().send("paid", b"")\n'}, "unheard_topics"),
    ],
)
def test_each_kind_of_gap_counts_against_coverage(compare, extra, gap):
    public = {"orders/rates.py": 'import requests\nrequests.get("https://rates.example.net/today")\n'}
    system = compare.scan(PAY | public | extra)
    row = only(system.diagnostics.coverage.services)
    assert (row.service, row.covered, getattr(row, gap), row.ratio) == ("orders", 1, 1, 0.5)
    assert system.diagnostics.coverage.ratio == 0.5
    assert "low_coverage" in system.graph.evidence.reasons


def test_an_operation_counts_once_whether_or_not_it_was_followed(compare):
    lines = ['requests.get("http://pay:8000/nowhere")', "requests.get(sys.argv[1])", 'later("/charges/latest")'] * 3
    extra = {"orders/b.py": "\n".join(["import requests, sys", "from jobs import later", *lines])}
    unread = {f"orders/M{number}.hs": "main = pure ()\n" for number in range(10)}
    row = only(compare.scan(PAY | extra | unread).diagnostics.coverage.services)
    assert (row.covered, row.guessed, row.unlinked, row.leads, row.unread_files) == (1, 1, 1, 0, 10)
    assert (row.gaps, row.ratio) == (4, 0.2)


PREFIXED = edited(PAY, ("pay/main.py", 'prefix=""', 'prefix="/money"'))
PATHS = ("charges/latest", "charges/1/receipt", "charges/2/receipt", "charges/3/receipt")


def test_a_base_that_loses_its_prefix_is_not_mended_by_inference(compare):
    calls = "".join(f'requests.get(os.environ["PAY_URL"] + "/{path}")\n' for path in PATHS)
    files = edited(
        PREFIXED, ("orders/main.py", f"import os, requests\n{calls}"), ("compose.yaml", "8000", "8000/money")
    )
    diff = compare(files, ("compose.yaml", "/money", ""))
    assert [change.kind for change in diff.changes] == ["dangling_call"] * len(PATHS)


def test_a_gateway_that_now_strips_a_prefix_is_not_bypassed_by_inference(compare):
    gateway = "  orders:\n    build: ./orders\n"
    files = edited(PREFIXED, ("orders/main.py", None), ("orders/requirements.txt", None)) | {
        "compose.yaml": compose("pay") + gateway,
        "orders/Dockerfile": "FROM nginx\nCOPY nginx.conf /etc/nginx/conf.d/default.conf\n",
        "orders/nginx.conf": "server { location /money/ { proxy_pass http://pay:8000; } }\n",
        "orders/package.json": '{"name": "orders"}',
        "orders/app.js": "".join(f'fetch("/money/{path}");\n' for path in PATHS),
    }
    diff = compare(files, ("orders/nginx.conf", "8000", "8000/"))
    assert {one.site.line for change in diff.blocking for one in change.consumers} == {1, 2, 3, 4}
