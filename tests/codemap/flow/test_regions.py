import pytest

import contractgraph as cg
from contractgraph.codemap.code_map import CodeMap
from contractgraph.codemap.reading import SymbolReader
from contractgraph.codemap.suites.search import SuiteSearch
from contractgraph.model.symbols import is_named_function
from tests.codemap.flow.kit import STORE
from tests.codemap.kit import scanned
from tests.kit import write
from tests.programs import commit


@pytest.fixture
def read(monkeypatch, tmp_path_factory):
    """The top folders of the files whose symbols are read afresh."""
    monkeypatch.setenv("CONTRACTGRAPH_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    folders, extract = [], SymbolReader.extract
    monkeypatch.setattr(SymbolReader, "extract", lambda me, view: folders.append(view.path) or extract(me, view))
    return folders


def tops(paths):
    return {path.partition("/")[0] for path in paths}


def test_a_walk_reads_only_the_programs_that_it_can_get_to_and_each_once(tmp_path, read):
    code = scanned(tmp_path, STORE).code
    code.trace("POST /orders")
    assert tops(read) == {"orders", "ledger", "mailer"}
    read.clear()
    code.impact("POST /buy")
    assert tops(read) == {"web", "kiosk"}
    read.clear()
    assert code.symbols and not read


def test_a_part_answers_as_the_whole_map_does(tmp_path, monkeypatch):
    system = scanned(tmp_path, STORE)
    targets = [*system.code._wiring.contracts, *system.code._index.symbols]

    def answers():
        return [(system.code.trace(target), system.code.impact(target)) for target in targets]

    in_parts = answers()
    monkeypatch.setattr(CodeMap, "_part_for", lambda *_: None)
    assert in_parts == answers()


def test_a_trace_follows_an_import_that_no_manifest_declares(tmp_path):
    files = {
        "app/package.json": '{"name": "app", "scripts": {"start": "node main.js"}}',
        "app/main.js": 'import { helper } from "../kit/helper.js";\nfunction begin() { helper(); }\n',
        "kit/package.json": '{"name": "kit"}',
        "kit/helper.js": "export function helper() { deeper(); }\nfunction deeper() {}\n",
    }
    assert "deeper" in cg.format_result(scanned(tmp_path, files).code.trace("begin"))


def test_a_review_reads_no_program_that_no_test_gets_to(tmp_path, read, monkeypatch):
    commit(write(tmp_path, STORE))
    write(tmp_path, {"orders/prices.py": STORE["orders/prices.py"].replace("// 5", "// 4")})
    tests = cg.review("HEAD", tmp_path).tests
    assert tests and "kiosk" not in tops(read)
    monkeypatch.setattr(CodeMap, "_part", lambda self, *_: self)
    assert cg.review("HEAD", tmp_path).tests == tests


SHOP = {
    "shop/requirements.txt": "pytest",
    "shop/base.py": "class Store:\n    def save(self):\n        pass\n",
    "shop/disk.py": "from base import Store\nclass Disk(Store):\n    def save(self):\n        pass\n",
    "shop/checkout.py": "from base import Store\ndef place(store: Store):\n    store.save()\n",
    "shop/tax.py": "def rate():\n    pass\nclass Table:\n    def look_up(self):\n        pass\n",
    "shop/names.py": "import os, tax\nshare = tax.rate\n",
    "shop/prices.py": "from names import share\ndef total():\n    share()\n",
    "shop/report.py": "def report(table):\n    table.look_up()\n",
    "shop/settings.py": 'TASKS = ["tax.rate"]\n',
    "shop/untyped.py": "def keep(anything):\n    anything.save()\n",
    "shop/tests/test_shop.py": "from checkout import place\nfrom prices import total\nfrom report import report\n"
    + "".join(f"def test_{name}():\n    {name}()\n" for name in ("place", "total", "report")),
}


@pytest.mark.parametrize(
    ("target", "test", "unread"),
    [
        ("shop/disk.py::Disk.save", "test_place", "shop/prices.py"),
        ("shop/tax.py::rate", "test_total", "shop/checkout.py"),
        ("shop/tax.py::Table.look_up", "test_report", "shop/checkout.py"),
    ],
)
def test_a_search_reads_only_what_may_lead_to_its_target(tmp_path, read, target, test, unread):
    code = scanned(tmp_path, SHOP).code
    found = SuiteSearch(code, [target.partition("::")[0]], ()).tests(target)
    assert [one.test.names for one in found.tests] == [(test,)]
    assert {unread, "shop/settings.py"}.isdisjoint(read)
    assert found.tests == code.tests(target).tests


def test_a_search_says_where_it_left_a_possible_caller_unread(tmp_path):
    found = SuiteSearch(scanned(tmp_path, SHOP).code, ["shop/disk.py"], ()).tests("shop/disk.py::Disk.save")
    assert found.notes == (
        "save may be called in 1 file with no import of the code, left unread, so more tests may get there",
    )


def test_a_search_chooses_the_tests_that_the_whole_map_does(tmp_path):
    code = scanned(tmp_path, STORE).code
    for symbol in filter(is_named_function, code.symbols):
        assert SuiteSearch(code, [symbol.site.file], ()).tests(symbol.id).tests == code.tests(symbol).tests


def test_a_search_follows_a_fixture_and_reads_no_other_test(tmp_path, read):
    files = {
        "shop/tests/conftest.py": "import pytest, tax\n@pytest.fixture\ndef taxed():\n    tax.rate()\n",
        "shop/tests/test_taxed.py": "def test_taxed(taxed):\n    pass\n",
        "shop/tests/test_disk.py": "from disk import Disk\ndef test_disk():\n    Disk()\n",
    }
    found = SuiteSearch(scanned(tmp_path, {**SHOP, **files}).code, ["shop/tax.py"], ()).tests("shop/tax.py::rate")
    assert [one.test.names for one in found.tests] == [("test_total",), ("test_taxed",)]
    assert "shop/tests/test_disk.py" not in read
