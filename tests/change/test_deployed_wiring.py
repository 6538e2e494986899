"""Hosts, ports, channels and variables that a change gets wrong, though no address that was known to work is lost."""

import pytest

from tests.change.kit import compose, edited
from tests.change.test_slips import CLUSTER, verdicts, workload

PROXY = {
    "compose.yaml": """
        services:
          proxy:
            image: envoyproxy/envoy
            volumes: ["./proxy.yaml:/etc/proxy.yaml"]
            environment:
              - SHOP_HOST
              - MAIL_HOST
              - CHAT_HOST
        """,
    "proxy.yaml": "hosts:\n- ${SHOP_HOST}\n- ${MAIL_HOST}\n- ${CHAT_HOST}\n",
}
ENV_FILE = "env_file: local.env\n            "
NEW_HOST = ("proxy.yaml", "hosts:\n", "hosts:\n- ${FEED_HOST}\n")


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ([NEW_HOST], [(True, "proxy.yaml:2")]),
        ([("compose.yaml", "CHAT_HOST", "TALK_HOST")], [(True, "proxy.yaml:4")]),
        (
            [NEW_HOST, ("compose.yaml", "volumes:", ENV_FILE + "volumes:")],
            [(False, "proxy.yaml:2")],
        ),
        ([NEW_HOST, ("compose.yaml", "- CHAT_HOST", "- CHAT_HOST\n              - FEED_HOST")], []),
        ([NEW_HOST, ("compose.override.yaml", "services: {proxy: {environment: [FEED_HOST]}}\n")], []),
        ([("proxy.yaml", "hosts:\n", "hosts:\n- ${FEED_HOST:-feed}\n# ${OLD_HOST}\n- ${VERBOSE}\n")], []),
        ([("proxy.yaml", "hosts:\n", "hosts:\n- \\${FEED_HOST}\n")], []),
        ([NEW_HOST, ("proxy.yaml", "hosts:", "FEED_HOST: feed\nhosts:")], []),
        ([("proxy.yaml", "hosts:", "FEED_HOST: ${FEED_HOST}\nhosts:")], [(True, "proxy.yaml:1")]),
        (
            [NEW_HOST, ("compose.yaml", '["./', '["./run.sh:/run.sh", "./'), ("run.sh", "export FEED_HOST=feed\n")],
            [],
        ),
    ],
)
def test_a_mounted_file_takes_an_address_that_its_container_is_not_given(compare, edits, expected):
    found = [row for row in verdicts(compare(PROXY, *edits)) if row[0] == "env_unset"]
    assert found == [("env_unset", *row) for row in expected]


def test_a_file_whose_other_variables_come_from_elsewhere_is_left_alone(compare):
    assert verdicts(compare(edited(PROXY, ("compose.yaml", "_HOST", "_NAME")), NEW_HOST)) == []


@pytest.mark.parametrize(
    ("ports", "blocks"),
    [
        ("ports: [{port: 80, targetPort: 8000}]", [True]),
        ("ports: [{port: 8000}]", []),
        ("clusterIP: None, ports: [{port: 80, targetPort: 8000}]", [False]),
        ("clusterIP: 'None', ports: [{port: 80, targetPort: 8000}]", [False]),
    ],
)
def test_a_new_service_must_expose_the_port_in_its_callers_code(compare, ports, blocks):
    service = CLUSTER["k8s/service.yaml"]
    files = edited(
        CLUSTER,
        ("k8s/service.yaml", service.replace("quotes", "desk")),
        ("k8s/desk.yaml", workload("desk")),
        ("desk/main.py", 'os.environ["QUOTES_URL"]', '"http://quotes:8000"'),
    )
    diff = compare(files, ("k8s/new.yaml", service.replace("ports: [{port: 80, targetPort: 8000}]", ports)))
    assert verdicts(diff) == [("operation_unreachable", one, "k8s/new.yaml:3") for one in blocks]


@pytest.mark.parametrize(("secret", "blocks"), [("", True), ("envFrom: [{secretRef: {name: desk}}], ", False)])
def test_a_secret_that_is_not_in_the_scan_may_replace_a_default_address(compare, secret, blocks):
    service = CLUSTER["k8s/service.yaml"]
    files = edited(
        CLUSTER,
        ("k8s/service.yaml", service.replace("quotes", "desk")),
        ("k8s/desk.yaml", workload("desk").replace("image:", f"{secret}image:")),
        ("desk/main.py", 'os.environ["QUOTES_URL"]', 'os.getenv("QUOTES_URL", "http://quotes:8000")'),
    )
    assert verdicts(compare(files, ("k8s/new.yaml", service))) == [("operation_unreachable", blocks, "k8s/new.yaml:3")]


def with_database(*users):
    files = {"compose.yaml": "services:\n  ledger-db: {image: postgres}\n"}
    for user in users:
        files["compose.yaml"] += f"  {user}: {{build: ./{user}, environment: {{DB_HOST: ledger-db}}}}\n"
        files |= {f"{user}/requirements.txt": "", f"{user}/main.py": 'import os\nos.environ["DB_HOST"]\n'}
    return files


@pytest.mark.parametrize(
    ("users", "host", "blocks"),
    [(["till", "desk"], "ledger-db2", True), (["till"], "ledger-db2", False), (["till", "desk"], "managed", False)],
)
def test_a_database_host_that_is_misspelled_blocks_if_others_still_use_the_right_one(compare, users, host, blocks):
    old = "./till, environment: {DB_HOST: "
    diff = compare(with_database(*users), ("compose.yaml", f"{old}ledger-db", old + host))
    assert verdicts(diff) == [("operation_unreachable", blocks, "compose.yaml:3")]


def grpc_server(name, method):
    return f"""
        import shop_pb2_grpc
        class Server(shop_pb2_grpc.{name}Servicer):
            def {method}(self, request, context): ...
        shop_pb2_grpc.add_{name}Servicer_to_server(Server(), None)
        """


RPCS = {
    "compose.yaml": compose("rates", "parcels", "till"),
    "shop.proto": """
        syntax = "proto3";
        message Empty {}
        service Rates { rpc Convert(Empty) returns (Empty); }
        service Parcels { rpc Quote(Empty) returns (Empty); rpc Send(Empty) returns (Empty); }
        """,
    "rates/main.py": grpc_server("Rates", "Convert"),
    "parcels/main.py": grpc_server("Parcels", "Quote"),
    "till/main.py": """
        import grpc, shop_pb2_grpc
        rates = grpc.insecure_channel("rates:50051")
        parcels = grpc.insecure_channel("parcels:50051")
        shop_pb2_grpc.RatesStub(rates).Convert(None)
        shop_pb2_grpc.ParcelsStub(parcels).Quote(None)
        """,
} | {f"{name}/requirements.txt": "grpcio\n" for name in ("rates", "parcels", "till")}
WRONG_CHANNEL = ("till/main.py", "Stub(parcels)", "Stub(rates)")


def test_a_stub_on_the_channel_to_another_server_blocks(compare):
    assert verdicts(compare(RPCS, WRONG_CHANNEL)) == [("dangling_call", True, "till/main.py:5")]


def test_a_channel_that_already_reached_other_servers_is_a_proxy_s(compare):
    assert verdicts(compare(edited(RPCS, WRONG_CHANNEL), ("till/main.py", "Quote", "Send"))) == []


@pytest.mark.parametrize(("address", "blocks"), [("", True), ('os.getenv("SHIPPING") or ', False)])
def test_a_channel_that_is_known_only_by_a_variable_s_name_may_be_given_another(compare, address, blocks):
    rates = 'os.environ["RATES_ADDR"]'
    files = edited(RPCS, ("till/main.py", '"rates:50051"', rates), ("till/main.py", "import grpc", "import os, grpc"))
    diff = compare(files, ("till/main.py", '"parcels:50051"', address + rates))
    assert [row[1] for row in verdicts(diff) if row[0] == "dangling_call"] == [blocks]
