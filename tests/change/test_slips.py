"""Edits that remove no operation, and still break something: on the caller's side, in a deployment or in SQL."""

import pytest

from tests.change.kit import SHOP, compose, edited, fates, only
from tests.change.test_addresses import CALL

UNPLACED = edited(CALL, ("compose.yaml", "QUOTES_URL", "OTHER"), ("desk/main.py", "QUOTES_URL", "BASE"))
WITH_DEFAULT = edited(CALL, ("desk/main.py", 'environ["QUOTES_URL"]', 'getenv("QUOTES_URL", "http://localhost:8000")'))
NEW_CALL = ("desk/more.py", 'import requests\nrequests.get("http://quotes:8000/oldest")\n')


def verdicts(diff):
    return [(one.kind, one.blocks, str(one.site)) for one in diff.changes if one.severity != "safe"]


def test_a_caller_that_loses_its_route_blocks_at_the_constant(compare):
    files = edited(
        UNPLACED,
        ("desk/paths.py", 'LATEST = "/latest"\n'),
        ("desk/main.py", '"/latest"', "paths.LATEST"),
        ("desk/main.py", "os,", "os, paths,"),
    )
    assert verdicts(compare(files, ("desk/paths.py", "latest", "newest"))) == [
        ("dangling_call", True, "desk/paths.py:1")
    ]
    change = only(compare(files, ("quotes/main.js", "latest", "newest")).blocking)
    assert list(map(str, only(change.consumers).defined_at)) == ["desk/paths.py:1"]


def test_a_call_that_gets_another_base_with_its_new_path_only_warns(compare):
    diff = compare(UNPLACED, ("desk/main.py", 'BASE"] + "/latest', 'RATES"] + "/today'))
    assert ("dangling_call", False, "desk/main.py:2") in verdicts(diff) and not diff.blocking


def test_a_new_call_to_a_missing_route_blocks_unless_others_seem_to_miss_too(compare):
    assert verdicts(compare(CALL, NEW_CALL)) == [("dangling_call", True, "desk/more.py:2")]
    doubtful = CALL | {"desk/old.py": NEW_CALL[1].replace("oldest", "median")}
    assert verdicts(compare(doubtful, NEW_CALL)) == [("dangling_call", False, "desk/more.py:2")]


@pytest.mark.parametrize(
    ("route", "blocks"),
    [
        ('"/quotes/:symbol"', True),
        ('"/quotes/:id"', None),
        ('"/quotes/:symbol([A-Z]+)"', None),
        ('"/quotes/:symbol/history"', None),
    ],
)
def test_two_routes_that_differ_only_in_a_parameter_s_name(compare, route, blocks):
    files = edited(CALL, ("quotes/main.js", "/latest", "/quotes/:id"), ("desk/main.py", "/latest", "/quotes/7"))
    diff = compare(files, ("quotes/main.js", "app.listen", f"app.get({route}, (q, r) => r.end());\n        app.listen"))
    assert verdicts(diff) == ([("route_shadowed", True, "quotes/main.js:3")] if blocks else [])


@pytest.mark.parametrize(
    ("anchor", "handler", "expected"),
    [("app.get", "(q, r)", 1), ("app.listen", "(q, r)", 0), ("app.get", "(q, r, next)", 0)],
)
def test_a_parameter_shadows_a_word_that_comes_after_it(compare, anchor, handler, expected):
    diff = compare(CALL, ("quotes/main.js", anchor, f'app.get("/:symbol", {handler} => 1);\n        {anchor}'))
    assert [fates(change) for change in diff.blocking] == [[("desk", "desk/main.py:2", "broken")]] * expected


@pytest.mark.parametrize("files", [CALL, WITH_DEFAULT])
def test_a_variable_that_is_renamed_on_one_side_blocks(compare, files):
    in_compose, in_code = ((file, "QUOTES_URL", "QUOTE_URL") for file in ("compose.yaml", "desk/main.py"))
    assert verdicts(compare(files, in_compose)) == [("env_unset", True, "compose.yaml:7")]
    assert verdicts(compare(files, in_code)) == [("env_unset", True, "desk/main.py:2")]
    assert verdicts(compare(files, in_compose, in_code)) == []


@pytest.mark.parametrize(("build", "expected"), [("    build: ./desk\n", 1), ("", 0)])
def test_a_new_variable_is_missed_in_another_compose_file_but_not_in_an_override(compare, build, expected):
    files = CALL | {"compose.small.yaml": CALL["compose.yaml"].replace("    build: ./desk\n", build)}
    read = ("desk/region.py", 'import os\nos.environ["REGION"]\n')
    diff = compare(files, read, ("compose.yaml", "8000\n", "8000\n      REGION: eu\n"))
    message = "REGION is set in compose.yaml, but not in compose.small.yaml"
    assert [change.message for change in diff.changes] == [message] * expected


@pytest.mark.parametrize(("old", "new", "blocks"), [("NO_TRACING", "DO_TRACING", False), ("API_KEY", "APP_KEY", True)])
def test_a_renamed_switch_only_warns_and_a_renamed_credential_blocks(compare, old, new, blocks):
    files = edited(CALL, ("compose.yaml", "8000\n", f"8000\n      {old}: x\n"))
    files["desk/options.py"] = f'import os\nos.getenv("{old}")\n'
    assert verdicts(compare(files, ("desk/options.py", old, new))) == [("env_unset", blocks, "desk/options.py:2")]


@pytest.mark.parametrize(
    ("read", "given", "blocks"),
    [
        ("USER_DB_URL", "USERS_DB_URL", True),
        ("USER_DB_URL", "ORDER_DB_URL", False),
        ("SHARD1_URL", "SHARD2_URL", False),
    ],
)
def test_a_new_variable_that_is_spelled_in_two_ways_blocks(compare, read, given, blocks):
    setting = ("compose.yaml", "8000\n", f"8000\n      {given}: x\n")
    change = only(compare(CALL, setting, ("desk/options.py", f'import os\nos.environ["{read}"]\n')).changes)
    assert (change.kind, change.key, change.blocks) == ("env_unset", read, blocks)


def test_a_variable_of_the_system_needs_no_deployment_to_set_it(compare):
    reads = 'import os\nos.getenv("NO_COLOR")\nos.getenv("XDG_CONFIG_HOME")\nos.getenv("REGION")\n'
    assert [change.key for change in compare(CALL, ("desk/options.py", reads)).changes] == ["REGION"]


def test_a_default_in_a_go_tag_is_a_default(compare):
    tags = ('env:"SIZE,default=5"', 'env:"SHAPE" envDefault:"round"', 'env:"COLOUR,required"')
    struct = "".join(f"  F{number} string `{tag}`\n" for number, tag in enumerate(tags))
    diff = compare(CALL, ("desk/config.go", f"package main\ntype Config struct {{\n{struct}}}\n"))
    assert [change.key for change in diff.changes] == ["COLOUR"]


def workload(name, variables="", annotations=""):
    return f"""
        apiVersion: apps/v1
        kind: Deployment
        metadata: {{name: {name}}}
        spec:
          template:
            metadata: {{labels: {{app: {name}}}, annotations: {{{annotations}}}}}
            spec:
              containers: [{{name: {name}, image: acme/{name}, env: [{variables}]}}]
        """


CLUSTER = {name: text for name, text in CALL.items() if name != "compose.yaml"} | {
    "quotes/Dockerfile": "FROM node\n",
    "desk/Dockerfile": "FROM python\n",
    "k8s/quotes.yaml": workload("quotes", annotations="dapr.io/app-id: quotes"),
    "k8s/desk.yaml": workload("desk", '{name: QUOTES_URL, value: "http://quotes"}'),
    "k8s/service.yaml": """
        apiVersion: v1
        kind: Service
        metadata: {name: quotes}
        spec: {selector: {app: quotes}, ports: [{port: 80, targetPort: 8000}]}
        """,
}
MOVED_PORT = ("k8s/service.yaml", "port: 80,", "port: 81,")


@pytest.mark.parametrize(
    ("edits", "blocks"),
    [
        ([MOVED_PORT], [True]),
        ([("k8s/desk.yaml", "//quotes", "//quotes:8000")], [True]),
        ([("k8s/service.yaml", None)], [False]),
        ([MOVED_PORT, ("k8s/desk.yaml", "//quotes", "//quotes:81")], []),
    ],
)
def test_an_address_in_a_cluster_needs_a_service_with_that_port(compare, edits, blocks):
    assert verdicts(compare(CLUSTER, *edits)) == [("operation_unreachable", one, "k8s/desk.yaml:8") for one in blocks]


@pytest.mark.parametrize(
    ("edits", "blocks"),
    [
        ([("k8s/service.yaml", "8000", "8001")], [True]),
        ([("k8s/service.yaml", ", targetPort: 8000", "")], [True]),
        ([("quotes/main.js", "8000", "8001")], [True]),
        ([("k8s/service.yaml", "8000", "web")], []),
        ([("k8s/service.yaml", "8000", "8001"), ("quotes/main.js", "8000", "8001")], []),
        (
            [
                ("k8s/service.yaml", "8000", "8001"),
                ("k8s/quotes.yaml", "}]", "}, {name: tls, image: envoyproxy/envoy}]"),
            ],
            [],
        ),
    ],
)
def test_a_service_must_forward_to_a_port_that_its_pods_open(compare, edits, blocks):
    found = [one for one in verdicts(compare(CLUSTER, *edits)) if one[0] == "operation_unreachable"]
    assert found == [("operation_unreachable", one, "k8s/service.yaml:3") for one in blocks]


@pytest.mark.parametrize(
    ("address", "blocks"), [("quote:8000", True), ("quotes:8001", True), ("quotes.acme.io:1", None)]
)
def test_an_address_is_checked_even_if_no_call_of_it_is_seen(compare, address, blocks):
    files = edited(
        CALL, ("compose.yaml", "http://", ""), ("desk/main.py", 'import os\ndial(os.environ["QUOTES_URL"])\n')
    )
    diff = compare(files, ("compose.yaml", "quotes:8000", address))
    assert verdicts(diff) == ([("operation_unreachable", True, "compose.yaml:7")] if blocks else [])


def test_a_renamed_dapr_app_id_breaks_who_still_invokes_the_old_one(compare):
    sidecar = '"http://localhost:3500/v1.0/invoke/quotes/method'
    files = edited(CLUSTER, ("desk/main.py", 'os.environ["QUOTES_URL"] + "', sidecar))
    rename = ("k8s/quotes.yaml", "app-id: quotes", "app-id: prices")
    assert verdicts(compare(files, rename)) == [("operation_unreachable", True, "k8s/quotes.yaml:6")]
    assert verdicts(compare(files, rename, ("desk/main.py", "quotes", "prices"))) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('["units"]', '["amount"]', [(True, "till/sale.py:6")]),
        ('{"sku": sku}', '{"code": sku}', [(True, "till/sale.py:10")]),
        ('{"sku": sku}', '{"sku": sku, "note": "till"}', [(False, "till/sale.py:10")]),
        ('["units"]', '["shelf_code"]', []),
    ],
)
def test_a_caller_that_renames_a_field_on_its_side_alone_blocks(compare, old, new, expected):
    assert verdicts(compare(SHOP, ("till/sale.py", old, new))) == [("dangling_call", *row) for row in expected]


LEDGER = {
    "compose.yaml": compose("ledger"),
    "ledger/requirements.txt": "psycopg2\n",
    "ledger/migrations/1_start.sql": "CREATE TABLE entries (id int, amount int);\n",
    "ledger/main.py": 'def total(db):\n    return db.execute("SELECT amount FROM entries WHERE id = %s")\n',
}
QUERY = ("ledger/main.py", "amount", "amount, memo")
NEXT = "ledger/migrations/2_next.sql"


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([QUERY], [(True, "ledger/main.py:2")]),
        ([QUERY, (NEXT, "ALTER TABLE entries ADD memo text;")], []),
        ([QUERY, ("ledger/migrations/2.py", 'widen("entries", "memo")\n')], [(False, "ledger/main.py:2")]),
        ([("ledger/main.py", "amount", "ctid, amount AS memo")], []),
        ([(NEXT, "\nSELECT 1;\nUPDATE entries SET memo = 'none';")], [(True, f"{NEXT}:2")]),
        ([(NEXT, "ALTER TABLE entries RENAME COLUMN memo TO note;")], [(True, f"{NEXT}:1")]),
        ([(NEXT, "ALTER TABLE entries ADD t int;\nUPDATE entries SET t = id;\nALTER TABLE entries DROP t;")], []),
    ],
)
def test_a_column_that_the_schema_lacks(compare, edits, expected):
    assert verdicts(compare(LEDGER, *edits)) == [("column_unknown", *row) for row in expected]


@pytest.mark.parametrize(("columns", "blocks"), [("id int", True), ("id int, sum int", False)])
def test_a_migration_that_copies_whole_rows_into_a_narrower_table(compare, columns, blocks):
    rebuild = f"""
        ALTER TABLE entries RENAME TO old;
        CREATE TABLE entries ({columns});
        INSERT INTO entries SELECT * FROM old;
        DROP TABLE old;
        """
    diff = compare(edited(LEDGER, ("ledger/main.py", "amount", "id")), (NEXT, rebuild))
    assert [(one.kind, str(one.site)) for one in diff.blocking] == [("column_unknown", f"{NEXT}:3")] * blocks


def test_a_query_that_follows_a_renamed_table_is_not_broken_by_another_table_that_it_joins(compare):
    query = 'import sqlite3\nsqlite3.connect("a").execute("SELECT a.id FROM legs a JOIN leg_tags b ON a.id = b.id")\n'
    files = {
        "compose.yaml": compose("trips"),
        "trips/requirements.txt": "",
        "trips/schema.sql": "CREATE TABLE legs (id int, gate text);\n",
        "trips/main.py": query,
    }
    assert not compare(files, ("trips/schema.sql", "leg", "hop"), ("trips/main.py", "leg", "hop")).blocking
