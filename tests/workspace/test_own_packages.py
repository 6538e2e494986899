"""What a scan says of the organisation's own packages, by where their source is."""

import pytest

from tests.kit import scan, write

SHOP = {
    "shop/go.mod": "module github.com/acme/shop\nrequire github.com/acme/kit v1.0.0\nrequire github.com/b/x v1.0.0\n",
    "shop/main.go": "package main\n\nfunc main() {}\n",
}
KIT = "package kit\n"


def unscanned(folder, files):
    notices = scan(write(folder, files)).diagnostics.notices
    return [notice for notice in notices if notice.kind == "unscanned_package"]


def test_an_own_package_that_is_not_in_the_scan_is_named(tmp_path):
    (notice,) = unscanned(tmp_path, SHOP)
    assert notice.message.endswith(": github.com/acme/kit")
    assert [str(site) for site in notice.sites] == ["shop/go.mod:2"]


@pytest.mark.parametrize(
    "source",
    [
        {"kit/go.mod": "module github.com/acme/kit\n", "kit/kit.go": KIT},
        {"shop/vendor/modules.txt": "", "shop/vendor/github.com/acme/kit/kit.go": KIT},
    ],
    ids=["beside", "vendored"],
)
def test_one_whose_source_is_read_is_not(tmp_path, source):
    assert not unscanned(tmp_path, SHOP | source)


def test_a_missing_package_is_named_if_one_of_several_programs_imports_it(tmp_path):
    programs = {
        "shop/go.mod": SHOP["shop/go.mod"],
        "shop/cmd/orders/main.go": 'package main\n\nimport "github.com/acme/kit"\n\nfunc main() { kit.Run() }\n',
        "shop/cmd/reports/main.go": SHOP["shop/main.go"],
    }
    (notice,) = unscanned(tmp_path, programs)
    assert notice.message.endswith(": github.com/acme/kit")


def test_a_scope_says_whose_an_npm_package_is(tmp_path):
    manifest = '{"name": "@acme/web", "dependencies": {"@acme/sdk": "1", "@other/ui": "1", "acme": "1"}}'
    (notice,) = unscanned(tmp_path, {"package.json": manifest, "server.js": ""})
    assert notice.message.endswith(": @acme/sdk")
