"""URLs that a helper joins from segments, and routes that are gathered from modules' exports."""

import pytest

import contractgraph as cg
from tests.contracts.http.test_inference import desk, leads, links, server
from tests.kit import write

ROUTES = ("GET /zones", "GET /zones/<id>/streets", "POST /zones/<id>/lamps")
LINKS = ["permits GET /v2/zones", "permits GET /v2/zones/{}/streets", "permits POST /v2/zones/{}/lamps"]
HEAD = """
const urlJoin = require("url-join");
const { hall } = require("townhall");
const base = process.env.PERMITS_URL || "http://permits:8000/v2";
"""
CALLS = """
exports.all = () => hall.get(zonesUrl());
exports.streets = (id) => hall.get(zonesUrl(id, "streets"));
exports.light = (id, body) => { const url = zonesUrl(id, "lamps"); return hall.post(url, { body }); };
"""
HELPER = 'const zonesUrl = (...tail) => urlJoin(base, "zones", ...tail);'
CLASSES = """
class Remote {
  constructor(base) { this.base = base; }
  joinUrl(...parts) { return urlJoin(this.base, ...parts.map((part) => part.toString())); }
}
class Zones extends Remote {
  all() { return hall.get(this.joinUrl("zones")); }
  streets(id) { const url = this.joinUrl("zones", id, "streets"); return hall.get(url); }
  light(id) { return hall.post(this.joinUrl("zones", id, "lamps")); }
}
"""
PYTHON = """
import os
from townhall import hall
def make_url(*parts): return "/".join([os.environ["PERMITS_URL"], *parts])
def zones(): return hall.get(make_url("zones"))
def streets(id): return hall.get(make_url("zones", id, "streets"))
def light(id): return hall.post(make_url("zones", id, "lamps"))
"""


def scan(tmp_path, files):
    return cg.scan(write(tmp_path, server("permits", *ROUTES, prefix="/v2") | files))


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("a.js", HEAD + HELPER + CALLS),
        ("a.js", HEAD + 'const zonesUrl = (...tail) => [base, "zones", ...tail].join("/");' + CALLS),
        ("a.js", HEAD + CLASSES),
        ("a.py", PYTHON),
    ],
)
def test_a_joined_url_is_a_request(tmp_path, file, code):
    assert links(scan(tmp_path, desk(file, code))) == LINKS


def test_a_version_that_is_replaced_in_a_setting_is_the_one_called(tmp_path):
    code = HEAD.replace("/v2", "/v1") + HELPER.replace("base", 'base.replace("v1", "v2")') + CALLS
    old = server("archive", *ROUTES, prefix="/v1")
    assert links(scan(tmp_path, old | desk("a.js", code))) == LINKS


@pytest.mark.parametrize(
    "code",
    [
        (HELPER + CALLS)
        .replace("zonesUrl", "zonesPath")
        .replace("urlJoin", 'require("path").join')
        .replace("url", "f"),
        HELPER + CALLS.replace("hall.", "cache."),
        HELPER + CALLS.replace("hall.get", "res.redirect").replace("hall.post", "fs.writeFile"),
        HELPER + 'hall.get(zonesUrl(), (req, res) => res.end()); hall.get(zonesUrl(id, "streets"), () => 1);',
    ],
    ids=["files", "cache", "shown", "router"],
)
def test_what_only_looks_like_a_joined_url_is_no_request(tmp_path, code):
    system = scan(tmp_path, desk("a.js", HEAD + code))
    assert (links(system), leads(system)) == ([], [])


def test_a_file_with_a_base_of_its_own_does_not_follow_the_senders_other_calls(tmp_path):
    other = HEAD + 'exports.pay = (root, id) => hall.post(urlJoin(root, "fines", id));'
    system = scan(tmp_path, desk("a.js", HEAD + CLASSES) | desk("b.js", other))
    assert links(system) == LINKS
    assert len([link for link in system.links if link.target == "permits"]) == len(LINKS)


ROW = '{ method: "GET", path: "/zones", handler: () => [] }'


@pytest.mark.parametrize(
    ("module", "gathered"),
    [
        (f"exports.zones = {ROW};", 'Object.values(require("./routes"))'),
        (f"if (on) {{ exports.zones = {ROW}; }}", '[...Object.values(require("./routes"))]'),
        (f"module.exports = [{ROW}];", 'Object.values(require("./routes"))'),
        (f"module.exports = {{ zones: {ROW} }};", 'Object.values({ ...require("./routes") })'),
        (f"exports.zones = {ROW};", 'Object.values(routes).map((row) => _.set(row, "options.auth", false))'),
        (f"module.exports = [{ROW.replace('zones', 'old')}];", '_.set(require("./routes")[0], "path", "/zones")'),
        (f"export const zones = {ROW}; const draft = {ROW.replace('zones', 'draft')};", "Object.values(routes)"),
    ],
)
def test_routes_are_gathered_from_a_modules_exports(tmp_path, module, gathered):
    main = f'import Hapi from "@hapi/hapi"; import * as routes from "./routes"; Hapi.server().route({gathered});'
    files = {"package.json": '{"dependencies": {"@hapi/hapi": "21"}}', "index.js": main, "routes.js": module}
    assert [one.key for one in cg.scan(write(tmp_path, files)).contracts] == ["GET /zones"]
