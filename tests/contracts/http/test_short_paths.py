"""Paths that no one string holds, and requests that nothing is seen to answer."""

import pytest

import contractgraph as cg
from tests.contracts.http.test_inference import ROUTES, calling, desk, leads, links, server
from tests.kit import write

COLLECTIONS = ("GET /permits", "GET /permits/<id>", "GET /zones", "GET /zones/<id>")


def unplaced(system):
    consumers = (one for one in system.contracts if one.type == "http" and one.role == "consumer")
    return sorted(one.key for one in consumers if one.unresolved)


@pytest.mark.parametrize(
    "code",
    [
        """
export default ({ hallLoader }) => ({
  permits: hallLoader("permits"),
  permit: hallLoader((id) => `permits/${id}`),
  zones: hallLoader("zones"),
  zone: hallLoader((id) => `zones/${id}`),
});
""",
        """
const PERMITS = "permits", ZONES = "zones";
export const all = (api, id) => [
  api.get(PERMITS), api.get(`${PERMITS}/${id}`), api.get(ZONES), api.get(ZONES + "/" + id)];
""",
    ],
)
def test_a_word_is_a_path_if_it_goes_to_a_client(tmp_path, code):
    system = cg.scan(write(tmp_path, server("permits", *COLLECTIONS, prefix="/api") | desk("client.js", code)))
    assert links(system) == [f"permits GET /api/{path}" for path in ("permits", "permits/{}", "zones", "zones/{}")]


STREETS = "GET /zones/{}/streets"
FORMS = [
    ("a.go", 'package main\nimport "path"\nfunc a(id string) { c.Get(path.Join("zones", id, "streets")) }', STREETS),
    ("a.go", 'package main\nfunc a() { c.Do(ctx, http.MethodGet, "zones", nil) }', "GET /zones"),
    ("a.ts", 'export const a = (id) => send.get(["zones", id, "streets"].join("/"));', STREETS),
    ("a.ts", 'export const a = (id) => hall.client.get("zones", id, "streets");', STREETS),
    ("a.ts", "export const a = { query: (body) => ({ url: 'zones', method: 'POST', body }) };", "POST /zones"),
    ("a.ts", "export const a = { query: (id) => `zones/${id}/streets` };", "* /zones/{}/streets"),
    ("a.py", 'class A(Base):\n  def a(self): self._request("GET", "zones")', "GET /zones"),
    ("a.py", 'class A(Base):\n  def a(self, id): self.session.get(self._url("zones", id, "streets"))', STREETS),
    ("a.php", "<?php class A extends B { function a() { $this->client->get('zones'); } }", "GET /zones"),
    ("a.rb", 'class A < Base\n  def a\n    post "zones", body\n  end\nend', "POST /zones"),
    ("A.cs", 'class A : B { Task C() => _client.GetAsync<Z>("zones"); }', "GET /zones"),
    ("a.py", 'from hall import Crud\nclass Zones(Crud):\n  endpoint = "zones"', "* /zones"),
    ("a.rb", "class Routes\n  resource :a do\n    post :zones\n  end\nend", None),
    ("a.js", 'api.get(base); apiConfig.get("zones"); connection.getString("zones"); client.get(THING);', None),
    ("a.js", 'app.post("/zones/:id", (req, res) => res.end()); app.get("zones");', None),
]


@pytest.mark.parametrize(("file", "code", "key"), FORMS)
def test_a_lone_path_that_no_string_holds_is_a_lead(tmp_path, file, code, key):
    system = cg.scan(write(tmp_path, server("permits", *ROUTES, "GET /zones", "POST /zones") | desk(file, code)))
    assert [lead.key for lead in system.diagnostics.leads] == ([key] if key else [])


@pytest.mark.parametrize("file", ["client.js", "client.coffee"])
def test_a_chain_of_resources_is_one_path(tmp_path, file):
    code = """
Restangular.one("permits", id).all("holders").getList(options)
Restangular.one("permits", id).post("renewal", body)
Restangular.one("zones", id).one("streets").get(params)
Restangular.one("zones", id).remove()
"""
    system = cg.scan(write(tmp_path, server("permits", *ROUTES) | desk(file, code)))
    assert links(system) == sorted(f"permits {route}".replace("<id>", "{}") for route in ROUTES)


def test_a_word_that_is_named_as_a_path_is_followed_through_a_builder(tmp_path):
    code = """
const permitsPath = 'permits';
const zonesPath = 'zones';
a() => hall.fetch(hall.makeUrl(permitsPath, query: query));
b(id) => hall.fetch(hall.makeUrl(permitsPath, id: id));
c() => hall.fetch(hall.makeUrl(zonesPath));
d(id) => hall.fetch(hall.makeUrl(zonesPath, id: id, action: 'streets'));
"""
    system = cg.scan(write(tmp_path, server("permits", *COLLECTIONS) | desk("client.dart", code)))
    assert links(system) == ["permits GET /permits", "permits GET /permits/{}", "permits GET /zones"]
    assert leads(system) == ["desk/client.dart:7 * /zones/{}"]


TABLE = """
urls = {
  "permits": "/permits",
  "permit-holders": "/permits/%s/holders",
  "zones": "/zones",
  "zone-streets": "/zones/%s/streets",
  "fees": "/fees",
  "lamps": "/lamps",
}
"""
LOOKUPS = """
url = registry.resolve("permit-holders", id)
$http.get(url)
$http.get(registry.resolve("zone-streets", id))
$http.post("#{registry.resolve("permits")}/#{id}/renewal")
store.one("zones", id)
store.one("fees", id); store.one("lamps", id)
translate("zones"); translate("fees"); translate("lamps")
"""


def test_a_table_is_followed_to_the_lines_that_name_its_keys(tmp_path):
    files = server("permits", *ROUTES, "GET /zones") | desk("urls.js", TABLE) | desk("uses.coffee", LOOKUPS)
    system = cg.scan(write(tmp_path, files))
    assert links(system) == sorted(f"permits {route}".replace("<id>", "{}") for route in ROUTES[:3])
    # `store.one` may add to a path, so it makes no link.
    assert leads(system) == ["desk/uses.coffee:6 * /zones"]
    assert unplaced(system) == ["* /fees", "* /lamps"]


def test_a_new_use_of_a_table_is_seen_by_a_warm_scan(tmp_path):
    files = server("permits", *ROUTES) | desk("urls.js", TABLE) | desk("uses.coffee", LOOKUPS)
    root = write(tmp_path, files | desk("more.coffee", "x = 1"))
    assert len(links(cg.scan(root))) == 3
    write(tmp_path, desk("more.coffee", '$http.delete("#{registry.resolve("zones")}/#{id}")'))
    assert len(links(cg.scan(root))) == 4


@pytest.mark.parametrize(
    ("code", "keys"),
    [
        ('api.get("/fees/due")', ["GET /fees/due"]),
        ('ask("/fees", "POST"); ask("/lamps", "PUT"); ask("/bins")', ["* /bins", "POST /fees", "PUT /lamps"]),
        ('load("/api/fees"); load("/api/lamps"); load("/api/bins")', ["* /api/bins", "* /api/fees", "* /api/lamps"]),
        ('use("/fees"); use("/lamps"); use("/bins")', []),
        ('MapGroup("/api/fees"); MapGroup("/api/lamps"); MapGroup("/api/bins")', []),
        ('env.get("A", "/fees"); env.get("B", "/lamps"); env.get("C", "/bins")', []),
        ('api.post(target, { back: "/fees/due" })', []),
        ('postWithRefresh("api/fees/due"); getFeeUrl("api/fees/paid")', ["POST /api/fees/due"]),
        ('seen.get("/fees")', []),
    ],
)
def test_a_plain_request_is_kept_though_no_route_is_known(tmp_path, code, keys):
    system = cg.scan(write(tmp_path, desk("client.js", code)))
    assert unplaced(system) == keys
    assert system.diagnostics.coverage.ratio == (0 if keys else None)


def test_a_chance_fit_of_a_third_partys_client_is_no_lead(tmp_path):
    paths = ("zones", "fees", "lamps", "bins", "trees", "parks", "wells", "gates")
    code = "\n".join(f'api.get("/{path}");' for path in paths)
    system = cg.scan(write(tmp_path, server("permits", *COLLECTIONS) | desk("client.js", code)))
    assert (links(system), leads(system), len(unplaced(system))) == ([], [], len(paths))


@pytest.mark.parametrize("is_called", [True, False])
def test_one_request_is_linked_to_a_service_that_is_called_anyway(tmp_path, is_called):
    files = server("permits", *ROUTES) | desk("client.js", "api.post(`/permits/${id}/renewal`);")
    if is_called:
        files |= calling("http://permits", "/zones/{id}/streets")
    system = cg.scan(write(tmp_path, files))
    assert ("permits POST /permits/{}/renewal" in links(system)) is is_called
    assert bool(leads(system)) is not is_called


def test_an_operation_counts_as_covered_once(tmp_path):
    files = server("permits", *ROUTES) | calling("http://permits", *["/zones/{id}/streets"] * 9, "/fees/{id}")
    assert cg.scan(write(tmp_path, files)).diagnostics.coverage.ratio == 0.5


def test_an_inferred_call_is_not_linked_to_a_route_for_every_path(tmp_path):
    code = "api.get(`/permits/${id}/holders`); api.get(`/zones/${id}/streets`);\napi.get('/fees');"
    system = cg.scan(write(tmp_path, server("permits", *ROUTES, "GET /<path:rest>") | desk("client.js", code)))
    assert (len(links(system)), unplaced(system)) == (2, ["GET /fees"])


def test_one_word_takes_no_call_of_an_inferred_client_to_another_service(tmp_path):
    code = "api.get(`/permits/${id}/holders`); api.get(`/zones/${id}/streets`);\napi.post('/search');"
    files = server("permits", *ROUTES) | server("archive", "POST /search") | desk("client.js", code)
    assert {link.split()[0] for link in links(cg.scan(write(tmp_path, files)))} == {"permits"}


def test_a_request_that_lost_its_path_does_not_hide_the_line_that_gives_it(tmp_path):
    code = """
import axios from "axios";
import { cacheKey } from "hall";
const hallLoader = (base, path) => axios.get(`${base}/${cacheKey(path)}`);
hallLoader(process.env.HALL_URL, `zones/${id}/streets`);
"""
    system = cg.scan(write(tmp_path, server("permits", *ROUTES) | desk("client.js", code)))
    keys = [one.key for one in (*system.contracts, *system.diagnostics.leads) if one.service == "desk"]
    assert any(key.endswith("/zones/{}/streets") for key in keys)
