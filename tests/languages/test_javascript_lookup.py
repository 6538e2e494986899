import pytest

from contractgraph.languages.javascript.lookup import import_names, locate
from contractgraph.model.modules import Module, Package
from contractgraph.model.sites import Site

FILES = {
    "tsconfig.base.json": '{"compilerOptions": {"baseUrl": ".", /* shared */ "paths": {"@x/*": ["libs/*/src",],}}}',
    "libs/money/src/index.ts": "",
    "web/tsconfig.json": '{"$schema": "http://a/b", // inherits\n "extends": "../tsconfig.base"}',
    "web/package.json": '{"imports": {"#db/*": {"node": "./dist/db/*.js"}}}',
    "web/src/a.ts": "",
    "web/src/b.ts": "",
    "web/src/b/index.jsx": "",
    "web/src/b.service.ts": "",
    "web/src/db/pool.ts": "",
    "web/src/lib/api.js": "",
    "kit/package.json": '{"exports": {".": {"import": "./dist/main.mjs"}, "./*": "./dist/parts/*.js"}}',
    "kit/src/main.ts": "",
    "kit/src/parts/http.ts": "",
    "express/index.js": "",
    "loop/tsconfig.json": '{"extends": "./tsconfig.json"}',
}


def publishing(path, name):
    return Module(path, (Package("npm", name, Site(f"{path}/package.json", 1)),))


class Layout:
    modules = (Module("web", uses=("kit",)), publishing("kit", "kit"), publishing("express", "express"), Module(""))

    def module_of(self, path):
        return next(module for module in self.modules if path.startswith(module.path))

    def exists(self, path):
        return path in FILES

    def read(self, path):
        return FILES[path].encode()

    def files_in(self, folder):
        return [path for path in FILES if path.rpartition("/")[0] == folder]

    def cached(self, compute, key):
        return compute(self, key)


@pytest.mark.parametrize(
    ("specifier", "expected"),
    [
        ("./b", "web/src/b.ts"),
        ("./b.js", "web/src/b.ts"),
        ("./b/", "web/src/b/index.jsx"),
        ("./b.service", "web/src/b.service.ts"),
        ("@x/money", "libs/money/src/index.ts"),
        ("libs/money/src", "libs/money/src/index.ts"),
        ("#db/pool", "web/src/db/pool.ts"),
        ("@/b", "web/src/b.ts"),
        ("$lib/api", "web/src/lib/api.js"),
        ("kit", "kit/src/main.ts"),
        ("kit/http", "kit/src/parts/http.ts"),
        ("axios", None),
        ("../../../b", None),
    ],
)
def test_locate(specifier, expected):
    assert list(locate(specifier, "web/src/a.ts", Layout())) == ([expected] if expected else [])


def test_a_configuration_that_extends_itself_ends():
    assert not locate("axios", "loop/a.ts", Layout())


def test_a_package_is_imported_by_its_entry():
    assert "kit" in import_names("kit/src/main.ts", Layout())
    assert "kit" not in import_names("kit/src/parts/http.ts", Layout())
