"""Following callers costs what they can add to a fact, and not the product of their numbers."""

import pytest

import contractgraph as cg
from contractgraph.semantics.evaluator import Evaluator
from tests.kit import write

PYTHON = {"pyproject.toml": '[project]\nname = "shop"\nversion = "1"\ndependencies = ["requests"]\n'}
GO = {"go.mod": "module example.com/shop\n\ngo 1.22\n"}


@pytest.fixture
def scan(tmp_path_factory, monkeypatch):
    """Scan some files, and return the HTTP calls and the number of steps that evaluation took."""
    evaluators, init = [], Evaluator.__init__
    monkeypatch.setattr(Evaluator, "__init__", lambda self, *given: evaluators.append(self) or init(self, *given))

    def run(files):
        evaluators.clear()
        contracts = cg.scan(write(tmp_path_factory.mktemp("shop"), files), cache=False, jobs=0).contracts
        calls = [c for c in contracts if c.role == "consumer" and c.type == "http"]
        return calls, sum(evaluator.work for evaluator in evaluators)

    return run


def addresses(calls):
    return {(call.address.destination.host, call.key) for call in calls}


def sender(*layers):
    """An interface, its client, and a type for each layer, which hands its expression on to another sender."""
    wrappers = "".join(
        f"type layer{n} struct{{ next Sender }}\nfunc (l layer{n}) SendTo(route string) {{ l.next.SendTo({path}) }}\n"
        for n, path in enumerate(layers)
    )
    source = f"""package main
import "net/http"
type Sender interface {{ SendTo(path string) }}
type client struct{{}}
func (c client) SendTo(path string) {{ http.Get("http://orders" + path) }}
{wrappers}
func list(s Sender) {{ s.SendTo("/orders") }}
func main() {{}}
"""
    return {**GO, "main.go": source}


def test_layers_that_pass_a_path_on_are_not_tried_in_every_order(scan):
    _, few = scan(sender(*["route"] * 3))
    calls, many = scan(sender(*["route"] * 6))
    assert addresses(calls) == {("orders", "GET /orders")}
    assert many < few * 3


def test_a_layer_that_changes_the_path_is_followed(scan):
    calls, _ = scan(sender("route", '"/v2" + route'))
    assert addresses(calls) == {("orders", "GET /orders"), ("orders", "GET /v2/orders")}


def test_a_client_that_calls_its_own_layer_with_a_path_is_followed(scan):
    source = """
import requests
class Client:
    def send(self, path):
        requests.get("http://orders" + path)
        Versioned().send("/refresh")
class Versioned:
    def send(self, path): Client().send("/v2" + path)
Versioned().send("/orders")
"""
    calls, _ = scan({**PYTHON, "main.py": source})
    assert addresses(calls) == {("orders", "GET /v2/orders"), ("orders", "GET /v2/refresh")}


def test_a_creator_is_evaluated_once_for_all_operations(scan):
    def client(operations, links):
        methods = "".join(f'    def op{n}(self): self.send("/items{n}")\n' for n in range(operations))
        chain = "".join(f"    url{n + 1} = url{n}\n" for n in range(links))
        source = f"""
import requests
class Client:
    def __init__(self, url): self.url = url
    def send(self, path): requests.get(self.url + path + ("/all" if everything() else ""))
{methods}
def main():
    url0 = "http://orders"
{chain}    return Client(url{links})
"""
        return {**PYTHON, "main.py": source}

    _, short = scan(client(operations=20, links=0))
    calls, long = scan(client(operations=20, links=15))
    assert addresses(calls) == {("orders", f"GET /items{n}{end}") for n in range(20) for end in ("", "/all")}
    assert long - short < 20 * 15 / 4


def test_a_function_that_makes_a_client_and_calls_it_keeps_each_host_with_its_path(scan):
    source = """
import requests
class Client:
    def __init__(self, url): self.url = url
    def send(self, path): requests.get(self.url + path)
def ask(host, path): Client(host).send(path)
def orders(): ask("http://orders", "/orders")
def users(): ask("http://users", "/users")
"""
    calls, _ = scan({**PYTHON, "main.py": source})
    assert addresses(calls) == {("orders", "GET /orders"), ("users", "GET /users")}


def test_a_condition_does_not_run_a_whole_parser(scan):
    rules = "".join(
        f"def rule{n}(text):\n    left = rule{n + 1}(text)\n    middle = rule{n + 1}(text)\n"
        f"    right = rule{n + 1}(text)\n    return left or middle or right\n"
        for n in range(8)
    )
    source = f"""
import requests
{rules}
def rule8(text): return text
def send(text):
    parsed = rule0(text)
    requests.get("http://orders/valid" if parsed else "http://orders/invalid")
"""
    calls, steps = scan({**PYTHON, "main.py": source})
    assert addresses(calls) == {("orders", "GET /valid"), ("orders", "GET /invalid")}
    assert steps < 1000


def test_a_condition_runs_a_short_function(scan):
    source = """
import requests
def version(): return "v2"
def send():
    chosen = version()
    requests.get("http://orders/new" if chosen == "v2" else "http://orders/old")
"""
    calls, _ = scan({**PYTHON, "main.py": source})
    assert addresses(calls) == {("orders", "GET /new")}


def test_an_id_inside_a_segment_names_no_operation(scan):
    source = """
import requests
def report(order_id):
    requests.get(f"http://orders/reports/order_{order_id}")
def show(order_id): report(order_id)
def mail(order_id): report(order_id)
"""
    calls, _ = scan({**PYTHON, "main.py": source})
    assert [call.site.line for call in calls] == [4]


def test_callers_that_never_give_a_host_are_not_all_read(scan):
    def commands(count):
        chain = "".join(f"    url{n + 1} = url{n}\n" for n in range(15))
        callers = "".join(f"def command{n}(): status(input())\n" for n in range(count))
        source = f'import requests\ndef status(url0):\n{chain}    requests.get(url15 + "/status")\n{callers}'
        return {**PYTHON, "main.py": source}

    _, few = scan(commands(200))
    calls, many = scan(commands(400))
    assert [call.key for call in calls] == ["GET /status"]
    assert many < few * 1.5


def test_an_object_that_many_branches_change_keeps_its_fields(scan):
    fields = "".join(f"    F{n} string\n" for n in range(12))
    branches = "".join(f'    if len(os.Args) > {n} {{ c.F{n} = "/v{n}" }}\n' for n in range(12))
    source = f"""package main
import ("net/http"; "os")
type options struct {{
    URL string
{fields}}}
func main() {{
    c := options{{URL: "http://orders", F0: "/old"}}
{branches}    http.Get(c.URL + c.F0 + "/items")
}}
"""
    calls, _ = scan({**GO, "main.go": source})
    assert addresses(calls) == {("orders", "GET /old/items"), ("orders", "GET /v0/items")}


def test_a_join_of_many_optional_items_keeps_the_fewest_and_the_most(tmp_path):
    joins = "".join(f'    if f.on{n}: parts.append("JOIN extra{n} USING (id)")\n' for n in range(7))
    source = f"""
def search(db, f):
    parts = ["orders"]
{joins}    db.execute("SELECT id FROM " + " ".join(parts))
"""
    contracts = cg.scan(write(tmp_path, {**PYTHON, "main.py": source}), cache=False, jobs=0).contracts
    assert {c.key for c in contracts if c.type == "data"} == {"orders", "{}", *(f"extra{n}" for n in range(7))}
