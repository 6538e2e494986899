"""Calls whose host or prefix is unknown are judged by the other calls of their client."""

import pytest

from tests.change.kit import SHOP, compose, edited, fates, only

NOUNS = ("loans", "members", "shelves", "fines", "branches", "authors")


def library(nouns=NOUNS, base="import.meta.env.VITE_BASE"):
    routes = "".join(f'app.get("/api/v1/{noun}/recent", (req, res) => res.end());\n' for noun in nouns)
    calls = "".join(f'export const {noun} = () => http.get("/{noun}/recent");\n' for noun in nouns)
    return {
        "server/package.json": '{"name": "server", "dependencies": {"express": "4"}}',
        "server/main.js": f'const app = require("express")();\n{routes}app.listen(8000);\n',
        "page/package.json": '{"name": "page", "dependencies": {"axios": "1", "vue": "3"}}',
        "page/api.js": f'import axios from "axios";\nconst http = axios.create({{baseURL: {base}}});\n{calls}',
    }


NEW_CALL = (
    "page/api.js",
    "export const loans",
    'export const late = () => http.get("/loans/late");\nexport const loans',
)


@pytest.mark.parametrize(("calls", "blocks"), [(6, [True]), (3, [False]), (2, [])])
def test_a_new_call_that_fits_nothing_is_meant_for_the_target_of_its_client(compare, calls, blocks):
    changes = compare(library(NOUNS[:calls]), NEW_CALL).changes
    assert [(one.kind, one.service, one.blocks) for one in changes] == [("dangling_call", "server", b) for b in blocks]


def test_it_only_warns_if_other_calls_of_the_client_fit_nothing(compare):
    files = edited(library(), ("server/main.js", "/fines/recent", "/dues/newest"))
    assert not only(compare(files, NEW_CALL).changes).blocks


def test_it_only_warns_if_its_route_may_be_added_in_a_form_that_is_not_read(compare):
    assert not only(
        compare(library(), NEW_CALL, ("server/more.js", 'export const path = "/loans/late";')).changes
    ).blocks


def test_a_bare_word_is_no_unread_route_for_a_path_that_is_served_for_another_method(compare):
    route = ("server/main.js", "app.listen", 'app.post("/api/v1/loans/late", (req, res) => res.end());\napp.listen')
    files = library(base='"http://server:8000/api/v1"') | {"compose.yaml": compose("server", "page")}
    assert compare(files, NEW_CALL, route, ("server/more.js", 'export const state = "late";')).blocking


def test_a_path_in_a_test_is_no_unread_route(compare):
    assert compare(library(), NEW_CALL, ("server/main.test.js", 'const path = "/loans/late";')).blocking


def test_an_edited_call_that_loses_its_route_blocks(compare):
    change = only(compare(library(), ("page/api.js", "/loans/recent", "/loans/newest")).blocking)
    assert fates(change) == [("page", "page/api.js:3", "broken")]


def test_a_call_that_fits_under_no_prefix_is_broken_though_a_line_with_the_old_prefix_is_edited(compare):
    files = library() | {"page/menu.js": 'export const api = "one";\n'}
    diff = compare(files, ("server/main.js", "/loans/recent", "/loans/newest"), ("page/menu.js", "one", "two"))
    assert fates(only(diff.blocking)) == [("page", "page/api.js:3", "broken")]


def test_a_page_that_spells_out_its_own_origin_calls_a_relative_url(compare):
    files = library(base="`${window.location.protocol}//${window.location.host}/api/v1`")
    change = only(compare(files, ("server/main.js", "/loans/recent", "/loans/newest")).blocking)
    assert fates(change) == [("page", "page/api.js:3", "broken")]


def test_a_call_that_never_had_a_route_behind_its_gateway_is_not_broken_by_another_route(compare):
    files = library(NOUNS[:1], base='"/api/v1"') | {
        "server/main.js": 'require("express")().listen(8000);\n',
        "compose.yaml": "services:\n  server: {build: ./server}\n  page: {build: ./page}\n",
        "page/nginx.conf": "server { location /api/ { proxy_pass http://server:8000; } }\n",
    }
    first_route = ("server/main.js", library(NOUNS[1:2])["server/main.js"])
    assert not compare(files, first_route).blocking


def test_what_one_hook_reads_from_a_shared_fetcher_is_no_read_of_another_route(compare):
    page = """
        import useSWR from "swr";
        import {fetcher} from "./fetcher";
        export function Page() {
          const {data} = useSWR("http://stock/%s", fetcher);
          return <p>{data.%s}</p>;
        }
        """
    files = {name: text for name, text in SHOP.items() if not name.startswith("till/")} | {
        "till/package.json": '{"name": "till", "dependencies": {"swr": "2", "react": "18"}}',
        "till/fetcher.js": "export const fetcher = (url) => fetch(url).then((res) => res.json());\n",
        "till/level.jsx": page % ("levels/7", "units"),
        "till/audit.jsx": page % ("audit", "updated_by"),
    }
    change = only(compare(files, ("stock/main.py", "updated_by: str", "")).changes)
    assert [one.effect for one in change.consumers] == ["unaffected"]
    assert compare(files, ("stock/main.py", "units: int", "")).blocking


def behind_proxy():
    """The page's own server takes every path, and the gateway takes `/api` off those that it passes on."""
    files = edited(library(base='"/api"'), ("server/main.js", "/api/v1", ""))
    return files | {
        "compose.yaml": compose("server", "page", "edge"),
        "page/package.json": '{"name": "page", "dependencies": {"axios": "1", "next": "14"}}',
        "page/app/api/[...path]/route.js": "export function GET(request) {}\n",
        "edge/Dockerfile": "FROM nginx\nCOPY nginx.conf /etc/nginx/\n",
        "edge/nginx.conf": """
            server {
              location /api/ { proxy_pass http://server:8000/; }
              location / { proxy_pass http://page:3000; }
            }
            """,
    }


@pytest.mark.parametrize("edit", [NEW_CALL, ("page/api.js", "/loans/recent", "/loans/newest")])
def test_a_call_that_only_a_proxy_takes_blocks(compare, edit):
    change = only(compare(behind_proxy(), edit).blocking)
    assert (change.service, fates(change)) == ("server", [("page", "page/api.js:3", "broken")])


def test_a_client_is_inferred_under_a_prefix_of_routes_whose_own_start_is_unknown(compare):
    routes = "".join(f'api.GET("/{noun}/recent", handle)\n' for noun in NOUNS)
    files = edited(library(), ("page/api.js", 'import axios from "axios";', 'import {http} from "kit";'))
    files = edited(files, ("page/api.js", "const http = axios.create({baseURL: import.meta.env.VITE_BASE});", ""))
    files = {name: text for name, text in files.items() if name.startswith("page/")} | {
        "server/go.mod": "module server\nrequire github.com/gin-gonic/gin v1.9.0\n",
        "server/main.go": 'package main\nimport "github.com/gin-gonic/gin"\nfunc main() {}\n'
        f'func Mount(r *gin.RouterGroup) {{\napi := r.Group("/api")\n{routes}}}\n',
    }
    change = only(compare(files, ("server/main.go", 'GET("/loans', 'POST("/loans')).blocking)
    assert (change.key, fates(change)) == ("GET /{*}/api/loans/recent", [("page", "page/api.js:3", "broken")])


@pytest.mark.parametrize(("call", "blocks"), [('delete("/loans/recent")', [True]), ('get("/loans/late")', [])])
def test_a_path_s_methods_are_taken_for_known_though_other_routes_are_not_read(compare, call, blocks):
    files = library(base='"http://server:8000/api/v1"') | {"compose.yaml": compose("server", "page")}
    files = edited(files, ("server/main.js", "app.listen", "app.get(pathOfPlugin(), handle);\napp.listen"))
    diff = compare(files, ("page/api.js", "export const loans", f"http.{call};\nexport const loans"))
    assert [one.blocks for one in diff.changes if one.severity != "safe"] == blocks


def test_unread_routes_that_no_other_call_needs_leave_a_warning(compare):
    files = library((*NOUNS, "books", "holds", "rooms", "events"), base='"http://server:8000/api/v1"')
    files = edited(files, ("server/main.js", "app.listen", "app.get(pathOfPlugin(), handle);\napp.listen"))
    diff = compare(files | {"compose.yaml": compose("server", "page")}, NEW_CALL)
    assert [one.blocks for one in diff.changes if one.severity != "safe"] == [False]


def test_another_method_of_a_route_below_an_unknown_prefix_warns(compare):
    routes = "".join(f'r.GET("/{noun}/recent", list)\n' for noun in NOUNS)
    calls = "".join(f'requests.get("http://server/v1/{noun}/recent")\n' for noun in NOUNS)
    header = 'package main\nimport "github.com/gin-gonic/gin"\n'
    files = {
        "compose.yaml": compose("server", "desk"),
        "server/go.mod": "module server\nrequire github.com/gin-gonic/gin v1.9.0\n",
        "server/main.go": f"{header}func Register(r *gin.RouterGroup) {{\n{routes}r.GET(pluginPath(), list)\n}}\n",
        "desk/requirements.txt": "requests\n",
        "desk/main.py": f"import requests\n{calls}",
    }
    diff = compare(files, ("desk/more.py", 'import requests\nrequests.put("http://server/v1/loans/recent")\n'))
    change = only([one for one in diff.changes if one.severity != "safe"])
    assert (change.kind, change.blocks, str(change.site)) == ("dangling_call", False, "desk/more.py:2")
