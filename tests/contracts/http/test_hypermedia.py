"""A URL that an earlier response gives is reported, and never linked."""

import pytest

import contractgraph as cg
from tests.kit import write

SERVER = 'import express from "express";\nexpress().get("/zones", (request, response) => response.json([]));'
FROM_A_RESPONSE = "the value is read from an earlier response"


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (
            'import "theseus";\nexport const list = (root) => root.follow("zones").get();',
            "the URL is read from the link 'zones' of an earlier response",
        ),
        (
            'import "theseus";\nexport const drop = (zone) => zone.perform("delete");',
            "the URL is read from the action 'delete' of an earlier response",
        ),
        ('const root = await fetch("http://hall/");\nfetch((await root.json()).links.zones);', FROM_A_RESPONSE),
        ('import axios from "axios";\naxios.get((await axios.get("http://hall/")).data.next);', FROM_A_RESPONSE),
    ],
)
def test_a_link_is_an_unresolved_call(tmp_path, code, reason):
    write(
        tmp_path, {"hall/package.json": "{}", "hall/index.js": SERVER, "desk/package.json": "{}", "desk/index.js": code}
    )
    system = cg.scan(tmp_path)
    [call] = [one for one in system.contracts if one.unresolved]
    assert (call.site.line, call.unresolved) == (2, reason)
    assert call.id not in {link.consumer for link in system.links}


@pytest.mark.parametrize(("taker", "count"), [("Entry", 0), ("ApiRequest", 5)])
def test_a_url_that_is_built_for_a_record_is_no_call(tmp_path, taker, count):
    paths = [f"/zones/{word}" for word in ("open", "close", "merge", "rename", "export")]
    routes = "".join(f'app.post("{path}", (request, response) => response.end());\n' for path in paths)
    built = "".join(f'  def step{at}() =\n    {taker}(hallUri("{path}"))\n' for at, path in enumerate(paths))
    files = {
        "hall/package.json": "{}",
        "hall/index.js": f'import express from "express";\nconst app = express();\n{routes}',
        "desk/build.sbt": "",
        "desk/Steps.scala": f"object Steps {{\n{built}}}",
    }
    write(tmp_path, files)
    assert len(cg.scan(tmp_path).links) == count
