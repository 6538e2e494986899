"""A key of a body or a query that its caller and its handler newly spell in two ways."""

import pytest

from tests.change.kit import SHOP, compose, edited, fates, only
from tests.change.test_slips import verdicts

HANDLERS = {
    "flask": {
        "lookup/requirements.txt": "flask\n",
        "lookup/main.py": """
            from flask import Flask, request
            app = Flask(__name__)
            @app.get("/books")
            def books():
                return find(request.args.get("shelf_code"), request.args.get("page_size", 10))
            """,
    },
    "express": {
        "lookup/package.json": '{"name": "lookup", "dependencies": {"express": "4"}}',
        "lookup/main.js": """
            const app = require("express")();
            app.get("/books", (req, res) => {
              const {shelf_code, page_size} = req.query;
              res.end();
            });
            """,
    },
    "gin": {
        "lookup/go.mod": "module lookup\nrequire github.com/gin-gonic/gin v1.9.0\n",
        "lookup/main.go": """
            package main
            import "github.com/gin-gonic/gin"
            func books(c *gin.Context) {
                find(c.Query("shelf_code"), c.Request.URL.Query().Get("page_size"))
            }
            func main() { gin.Default().GET("/books", books) }
            """,
    },
    "fastapi": {
        "lookup/requirements.txt": "fastapi\n",
        "lookup/main.py": """
            from fastapi import FastAPI
            app = FastAPI()
            @app.get("/books")
            def books(shelf_code: str, page_size: int = 10): ...
            """,
    },
}
CALLER = {
    "compose.yaml": compose("lookup", "desk"),
    "desk/requirements.txt": "requests\n",
    "desk/main.py": """
        import requests
        requests.get("http://lookup/books", params={"shelf_code": "a", "page_size": 5})
        """,
}
AT_CALLER = "desk/main.py:2"


def handler_file(framework):
    return next(name for name in HANDLERS[framework] if "main" in name)


@pytest.mark.parametrize("framework", HANDLERS)
@pytest.mark.parametrize("new", ["shelfCode", "rack"])
def test_a_query_key_that_only_the_caller_renames_blocks(compare, framework, new):
    diff = compare(CALLER | HANDLERS[framework], ("desk/main.py", "shelf_code", new))
    assert verdicts(diff) == [("dangling_call", True, AT_CALLER)]


@pytest.mark.parametrize("framework", ["flask", "express", "gin"])
def test_a_query_key_that_only_the_handler_renames_blocks(compare, framework):
    files, rename = CALLER | HANDLERS[framework], (handler_file(framework), "shelf_code", "rack")
    (change,) = compare(files, rename).blocking
    assert change.message == "GET /books: `shelf_code` is sent in the query, but lookup reads `rack`"
    assert change.site.file == handler_file(framework)
    assert verdicts(compare(files, rename, ("desk/main.py", "shelf_code", "rack"))) == []


def test_an_optional_key_that_gives_way_to_an_unlike_one_only_warns(compare):
    diff = compare(CALLER | HANDLERS["flask"], ("desk/main.py", "page_size", "colour"))
    assert verdicts(diff) == [("dangling_call", False, AT_CALLER)]


def test_a_handler_that_takes_both_spellings_breaks_nobody(compare):
    both = (
        "lookup/main.py",
        'request.args.get("shelf_code")',
        'request.args.get("rack") or request.args["shelf_code"]',
    )
    assert verdicts(compare(CALLER | HANDLERS["flask"], both)) == []


@pytest.mark.parametrize(("other", "blocks"), [("page_size", True), ("pageSize", False)])
def test_a_new_key_in_another_style_blocks_unless_an_interceptor_may_convert_it(compare, other, blocks):
    files = edited(CALLER | HANDLERS["flask"], ("desk/main.py", '"shelf_code": "a", "page_size"', f'"{other}"'))
    diff = compare(files, ("desk/main.py", ": 5", ': 5, "shelfCode": "a"'))
    assert verdicts(diff) == [("dangling_call", blocks, AT_CALLER)]


def test_a_key_that_was_already_spelled_in_two_ways_is_not_reported(compare):
    files = edited(CALLER | HANDLERS["flask"], ("desk/main.py", "shelf_code", "shelfCode"))
    assert verdicts(compare(files, ("desk/main.py", ": 5", ": 6"))) == []


@pytest.mark.parametrize("file", ["desk/main.py", "lookup/main.js"])
def test_a_key_of_an_untyped_body_that_is_renamed_on_one_side_blocks(compare, file):
    files = edited(
        CALLER | HANDLERS["express"],
        ("lookup/main.js", "app.get", "app.post"),
        ("lookup/main.js", "req.query", "req.body"),
        ("desk/main.py", "requests.get", "requests.post"),
        ("desk/main.py", "params=", "json="),
    )
    (change,) = compare(files, (file, "shelf_code", "shelf")).blocking
    assert (change.site.file, [str(one.site) for one in change.consumers]) == (file, [AT_CALLER])


@pytest.mark.parametrize(("more", "blocks"), [("", True), ("from humps import camelize\n", False)])
def test_a_read_in_another_style_blocks_unless_the_change_may_convert_keys(compare, more, blocks):
    files = edited(SHOP, ("till/sale.py", '"units"', '"shelf_code"'))
    diff = compare(files, ("till/sale.py", '"shelf_code"', '"shelfCode"'), ("till/hooks.py", more))
    assert verdicts(diff) == [("dangling_call", blocks, "till/sale.py:6")]


def test_a_field_that_both_sides_put_in_another_style_is_no_break(compare):
    files = edited(SHOP, ("till/sale.py", '"units"', '"shelf_code"'))
    both = [(file, "shelf_code", "shelfCode") for file in ("till/sale.py", "stock/main.py")]
    assert not compare(files, *both).blocking


WITH_HEADER = edited(
    SHOP,
    ("stock/main.py", "import FastAPI", "import FastAPI, Header"),
    ("till/sale.py", '{sku}")', '{sku}", headers={"X-Tenant": "north-branch"})'),
)
REQUIRE_HEADER = ("stock/main.py", "level(sku: str)", "level(sku: str, x_tenant: str = Header())")


def test_a_header_that_a_caller_sends_may_be_required_but_not_renamed(compare):
    assert fates(only(compare(WITH_HEADER, REQUIRE_HEADER).changes)) == [("till", "till/sale.py:5", "unaffected")]
    files = edited(WITH_HEADER, REQUIRE_HEADER)
    change = only(compare(files, ("stock/main.py", "x_tenant", "x_branch")).blocking)
    assert fates(change) == [("till", "till/sale.py:5", "broken", "till/sale.py:5")]
    assert not compare(files, ("stock/main.py", "Header()", 'Header(alias="X-TENANT")')).blocking


def test_a_header_s_value_is_not_stored(compare):
    assert b"north-branch" not in compare.scan(WITH_HEADER).to_json()


@pytest.mark.parametrize(
    ("call", "header", "effect"),
    [
        ("requests.get(URL)", "x_tenant", "broken"),
        ('requests.get(URL, headers={"X-Branch": "a"})', "x_tenant", "broken"),
        ("requests.get(URL)", "user_agent", "unknown"),
        ("requests.get(URL, auth=signer)", "x_tenant", "unknown"),
        ("requests.get(URL, headers={**common})", "x_tenant", "unknown"),
        ("requests.get(URL, **options)", "x_tenant", "unknown"),
        ("requests.Session().get(URL)", "x_tenant", "unknown"),
    ],
)
def test_a_newly_required_header_breaks_a_caller_whose_headers_are_all_known(compare, call, header, effect):
    caller = f'import requests\nURL = "http://stock/levels/a"\n{call}\n'
    files = edited(WITH_HEADER, ("till/sale.py", caller), ("till/tests/test_sale.py", ""))
    require = ("stock/main.py", "level(sku: str)", f"level(sku: str, {header}: str = Header())")
    assert fates(only(compare(files, require).changes)) == [("till", "till/sale.py:3", effect)]


def test_a_key_that_a_new_middleware_takes_does_not_block(compare):
    middleware = "app.use((req, res, next) => { req.query.shelf_code = req.query.shelf; next(); });\napp.get("
    edits = ("desk/main.py", "shelf_code", "shelf"), ("lookup/main.js", "app.get(", middleware)
    assert verdicts(compare(CALLER | HANDLERS["express"], *edits)) == [("dangling_call", False, AT_CALLER)]


def test_a_key_that_a_field_takes_as_an_alias_does_not_block(compare):
    alias = 'sku: str = Field(validation_alias=AliasChoices("sku", "code"))\n\n\n        @app.get("/levels'
    files = edited(SHOP, ("stock/main.py", 'sku: str\n\n\n        @app.get("/levels', alias))
    assert not compare(files, ("till/sale.py", '"sku"', '"code"')).blocking


def test_a_converter_that_was_there_before_may_restyle_a_key(compare):
    files = CALLER | HANDLERS["flask"] | {"desk/hooks.py": "from humps import decamelize\n"}
    diff = compare(files, ("desk/main.py", "shelf_code", "shelfCode"))
    assert verdicts(diff) == [("dangling_call", False, AT_CALLER)]


PAGE = edited(
    SHOP,
    ("till/package.json", '{"name": "till"}'),
    ("till/page.js", 'fetch("http://stock/levels/a").then((r) => r.json()).then((level) => {\n  READ;\n});\n'),
    ("till/page.js", "READ", "console.log(level.shelf_code)"),
)


@pytest.mark.parametrize(
    "read",
    [
        "console.log(level.shelfCode ??\n  level.shelf_code)",
        "console.log({...level, shelfCode: level.shelf_code}.shelfCode)",
        "console.log({...level, label: 1}.label)",
    ],
)
def test_a_read_of_a_fallback_or_of_a_copy_s_own_key_is_no_break(compare, read):
    assert verdicts(compare(PAGE, ("till/page.js", "console.log(level.shelf_code)", read))) == []


def test_a_provider_may_send_both_spellings(compare):
    both = ("stock/main.py", "updated_by: str", "updated_by: str\n            shelfCode: str")
    assert verdicts(compare(PAGE, both, ("till/page.js", "shelf_code", "shelfCode"))) == []


@pytest.mark.parametrize(("use", "blocks"), [("", False), ("print(overdue())\n", True)])
def test_a_call_ahead_of_its_route_blocks_once_something_calls_it(compare, use, blocks):
    stub = 'import requests\ndef overdue():\n    return requests.get("http://stock/late").json()\n'
    assert verdicts(compare(SHOP, ("till/loans.py", stub + use))) == [("dangling_call", blocks, "till/loans.py:3")]


@pytest.mark.parametrize(
    ("key", "more", "blocks"),
    [
        ("stamp", ("till/hooks.js", ""), True),
        ("detail", ("till/hooks.js", ""), False),
        ("stamp", ("till/hooks.js", "onResponse((body) => { body.stamp = 1; });"), False),
        ("stamp", ("stock/hooks.py", 'def after(body):\n    return {**body, "stamp": 1}\n'), False),
    ],
)
def test_a_read_that_the_shape_lacks_blocks_unless_something_else_may_give_it(compare, key, more, blocks):
    diff = compare(PAGE, ("till/page.js", "shelf_code", key), more)
    assert verdicts(diff) == [("dangling_call", blocks, "till/page.js:2")]


@pytest.mark.parametrize(("step", "blocks"), [("log(req.url)", True), ('req.url = req.url.replace("/v2", "")', False)])
def test_a_new_prefix_blocks_unless_its_server_now_takes_it_off(compare, step, blocks):
    middleware = ("lookup/main.js", "app.get(", f"app.use((req, res, next) => {{ {step}; next(); }});\napp.get(")
    diff = compare(CALLER | HANDLERS["express"], ("desk/main.py", "/books", "/v2/books"), middleware)
    assert verdicts(diff) == [("dangling_call", blocks, AT_CALLER)]
