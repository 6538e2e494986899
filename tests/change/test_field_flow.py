"""One response, followed through a consumer in each language and kind of template."""

import pytest

import contractgraph as cg
from tests.change.kit import compose, edited, only
from tests.kit import write

SHOP = {
    "compose.yaml": compose("shop", "app"),
    "shop/requirements.txt": "fastapi\n",
    "shop/main.py": """
        from typing import Literal
        from fastapi import FastAPI
        from pydantic import BaseModel
        app = FastAPI()
        class Line(BaseModel):
            price: int
            spare: int
        class Order(BaseModel):
            lines: list[Line]
            note: str
        class Draft(BaseModel):
            kind: Literal["gift", "bulk"]
            size: int = 0
        @app.get("/order")
        def order() -> Order: ...
        @app.post("/order")
        def place(draft: Draft) -> Order: ...
        """,
}
MANIFESTS = {
    "py": {"app/requirements.txt": "requests\nflask\n"},
    "go": {"app/go.mod": "module app\n"},
    "rb": {"app/Gemfile": "gem 'faraday'\n"},
    "java": {"app/pom.xml": "<project><artifactId>app</artifactId></project>"},
    "cs": {"app/app.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web" />'},
    "php": {"app/composer.json": '{"require": {"guzzlehttp/guzzle": "7"}}'},
}
MANIFESTS["razor"] = MANIFESTS["cs"]
NODE = {"app/package.json": '{"name": "app", "dependencies": {"axios": "1", "@angular/common": "17"}}'}
URL = '"http://shop/order"'

READERS = {
    "go struct with no name": {
        "main.go": f"""
        package main
        import ("encoding/json"; "fmt"; "net/http")
        func main() {{
            resp, _ := http.Get({URL})
            var out struct {{
                Rows []struct {{ Cost int `json:"price"` }} `json:"lines"`
            }}
            json.NewDecoder(resp.Body).Decode(&out)
            fmt.Println(out.Rows[0].Cost) // HERE
        }}
        """
    },
    "angular observable": {
        "cart.component.ts": f"""
        import {{ HttpClient }} from "@angular/common/http";
        export class Cart {{
          order$ = this.http.get<any>({URL});
          constructor(private http: HttpClient) {{}}
        }}
        """,
        "cart.component.html": """
        @if (order$ | async; as order) { @for (line of order.lines; track $index) {
          {{ line.price }} <!-- HERE -->
        } }
        """,
    },
    "svelte unpacking": {
        "Cart.svelte": f"""
        <script>
          let order;
          fetch({URL}).then((r) => r.json()).then((body) => {{ order = body; }});
        </script>
        {{#each order.lines as {{ price: cost }}}}{{cost}}{{/each}} <!-- HERE -->
        """
    },
    "comprehension": {
        "main.py": f"""
        import requests
        def load():
            return requests.get({URL}).json()
        def total(other):
            order = load()
            prices = [line["price"] for line in order.get("lines")]  # HERE
            order = other
            return order["lines"][0]["spare"]
        """
    },
    "wrapper": {
        "main.py": """
        import requests
        def get(path):
            return requests.get("http://shop" + path).json()
        def first(order):
            return order["lines"][0]
        print(first(get("/order"))["price"])  # HERE
        print(first(get("/other"))["spare"])
        """
    },
    "other-calls-on-the-line": {
        "main.py": """
        import os, requests
        order = requests.get(os.environ.get("SHOP", "http://shop") + "/order").json()
        if "note" in order:
            print(order["lines"][0]["price"])  # HERE
        """
    },
    "pydantic": {
        "main.py": f"""
        import requests
        from pydantic import BaseModel, Field
        class Row(BaseModel):
            cost: int = Field(alias="price")
        class Bill(BaseModel):
            lines: list[Row]
        bill = Bill(**requests.get({URL}).json())
        print(bill.lines[0].cost)  # HERE
        """
    },
    "jinja": {
        "main.py": f"""
        import requests
        from flask import render_template
        def page():
            return render_template("bill.html", bill=requests.get({URL}).json())
        """,
        "templates/bill.html": "{% for row in bill.lines %}\n{{ row.price }} HERE spare\n{% endfor %}",
    },
    "promises": {
        "main.js": f"""
        const show = ({{ price }}) => console.log(price); // HERE
        fetch({URL}).then((answer) => answer.json()).then(({{ lines }}) => lines.forEach(show));
        """
    },
    "react": {
        "Page.jsx": f"""
        import axios from "axios";
        import Row from "./Row";
        export function Page() {{
          const [order, setOrder] = useState();
          useEffect(() => {{ axios.get({URL}).then((answer) => setOrder(answer.data)); }});
          return <ul>{{order.lines.map((line) => <Row line={{line}} />)}}</ul>;
        }}
        """,
        "Row.jsx": "export default function Row({ line, spare }) {\n  return <li>{line.price}</li>; // HERE\n}",
    },
    "query-hook": {
        "page.ts": f"""
        import axios from "axios";
        const load = async () => (await axios.get({URL})).data;
        const {{ data }} = useQuery({{ queryFn: () => load() }});
        console.log(data.lines[0].price); // HERE
        """
    },
    "vue": {
        "Page.vue": f"""
        <template><order-row v-for="line in order.lines" :row="line" /></template>
        <script>
        import axios from "axios";
        export default {{ async created() {{ this.order = (await axios.get({URL})).data; }} }};
        </script>
        """,
        "OrderRow.vue": "<template>\n<b>{{ row.price }}</b> HERE\n</template>",
    },
    "vuex": {
        "store.js": f"""
        import axios from "axios";
        export const mutations = {{ keep(state, order) {{ state.price = order.lines[0].price; }} }}; // HERE
        export const load = async ({{ commit }}) => commit("keep", (await axios.get({URL})).data);
        """
    },
    "svelte": {
        "Page.svelte": f"""
        <script>
        let order;
        onMount(async () => {{ order = await (await fetch({URL})).json(); }});
        </script>
        {{#each order.lines as line}}
        <b>{{line.price}}</b> HERE
        {{/each}}
        """
    },
    "angular": {
        "page.component.ts": f"""
        import {{ HttpClient }} from "@angular/common/http";
        export class Page {{
          constructor(private http: HttpClient) {{}}
          load() {{
            this.http.get({URL}).pipe(map((order) => order.lines)).subscribe((all) => {{ this.rows = all; }});
          }}
        }}
        """,
        "page.component.html": '<li *ngFor="let row of rows">\n{{ row.price }} HERE\n</li>',
    },
    "go": {
        "main.go": f"""
        package main
        import ("encoding/json"; "net/http")
        type row struct {{ Cost int `json:"price"` }}
        type bill struct {{ Lines []row `json:"lines"` }}
        func decode(answer *http.Response, into any) {{ json.NewDecoder(answer.Body).Decode(into) }}
        func main() {{
            request, _ := http.NewRequest("GET", {URL}, nil)
            answer, _ := http.DefaultClient.Do(request)
            var found bill
            decode(answer, &found)
            for _, one := range found.Lines {{ println(one.Cost) }} // HERE
        }}
        """
    },
    "java": {
        "Bills.java": f"""
        import org.springframework.web.client.RestTemplate;
        record Row(int price) {{}}
        class Bill {{ public java.util.List<Row> lines; }}
        class Bills {{
            void show(RestTemplate rest) {{
                Bill bill = rest.getForEntity({URL}, Bill.class).getBody();
                bill.lines.forEach(row -> System.out.println(row.price())); // HERE
            }}
        }}
        """
    },
    "razor": {
        "Page.razor": f"""
        @using System.Net.Http.Json
        @inject HttpClient Http
        @foreach (var row in bill.Lines) {{
          <b>@row.Price</b> HERE
        }}
        @code {{
          Bill bill;
          async Task Load() {{ bill = await Http.GetFromJsonAsync<Bill>({URL}); }}
        }}
        """
    },
    "erb": {
        "main.rb": f"""
        require "faraday"
        def page
          erb :bill, locals: {{ bill: JSON.parse(Faraday.get({URL}).body) }}
        end
        """,
        "views/bill.erb": '<% bill["lines"].each do |row| %>\n<%= row["price"] %> HERE\n<% end %>',
    },
    "php": {
        "main.php": f"""
        <?php
        $answer = (new GuzzleHttp\\Client())->get({URL});
        foreach (json_decode($answer->getBody(), true)["lines"] as $row) {{ print_r($row["price"]); }} // HERE
        """
    },
}


def system(files):
    manifest = MANIFESTS.get(next(iter(files)).rpartition(".")[2], NODE)
    return SHOP | manifest | {f"app/{name}": text for name, text in files.items()}


def marked(files):
    lines = ((name, text.lstrip("\n").split("\n")) for name, text in files.items())
    return [f"app/{name}:{at}" for name, texts in lines for at, text in enumerate(texts, 1) if "HERE" in text]


def without(field):
    return "shop/main.py", f"{field}: int", "pass"


@pytest.mark.parametrize("files", READERS.values(), ids=READERS)
def test_only_the_field_that_is_read_blocks(compare, files):
    reader = only(only(compare(system(files), without("price")).blocking).consumers)
    assert (reader.effect, list(map(str, reader.reads))) == ("broken", marked(files))
    assert only(only(compare(system(files), without("spare")).changes).consumers).effect == "unaffected"


LOADED = f"export async function load() {{ return {{ order: await (await fetch({URL})).json() }}; }}"
PAGES = {
    "await": {"Cart.svelte": f"<script>{LOADED}</script>\n{{#await load() then data}}{{data.order.lines[0].price}}"},
    "sveltekit": {"+page.js": LOADED, "+page.svelte": "<script>export let data;</script>\n{data.order.lines[0].price}"},
}


@pytest.mark.parametrize("files", PAGES.values(), ids=PAGES)
def test_markup_reads_what_a_function_returns(compare, files):
    reader = only(only(compare(system(files), without("price")).blocking).consumers)
    assert list(map(str, reader.reads)) == [f"app/{list(files)[-1]}:2"]
    assert not compare(system(files), without("spare")).blocking


def test_an_extract_holds_the_reads_that_a_scan_stops_short_of(tmp_path):
    store = f"import requests\nclass Cart:\n    def load(self):\n        self.order = requests.get({URL}).json()\n"
    page = 'from store import Cart\ndef show(cart):\n    print(cart.order["lines"][0]["price"])\n'
    files = system({"store.py": store, "page.py": page})
    write(tmp_path, files)
    (call,) = [one for one in cg.scan(tmp_path / "app", cache=False).contracts if one.usage]
    assert call.usage.is_cut_short
    cg.save_extract(tmp_path / "app", tmp_path / "app.json", cache=False)
    before = cg.scan(tmp_path / "shop", tmp_path / "app.json", cache=False)
    write(tmp_path, edited(files, without("price")))
    after = cg.scan(tmp_path / "shop", tmp_path / "app.json", cache=False)
    reader = only(only(cg.diff(before, after, tests=False).blocking).consumers)
    assert list(map(str, reader.reads)) == ["app/page.py:3"]


def test_snapshots_give_the_same_verdicts_without_source(compare, tmp_path):
    files = system(READERS["react"])

    def stored(state, name):
        compare.scan(state).save(tmp_path / name)
        return cg.load(tmp_path / name)

    before = stored(files, "before.json")
    assert cg.diff(before, stored(edited(files, without("price")), "price.json"), tests=False).blocking
    assert not cg.diff(before, stored(edited(files, without("spare")), "spare.json"), tests=False).blocking


def test_a_payload_that_escapes_warns_unless_the_config_says_to_block(compare):
    files = system({"main.py": f'import archive, requests\narchive.keep(requests.get({URL}).json()["lines"])\n'})
    change = only(compare(files, without("price")).changes)
    assert (change.severity, only(change.consumers).note) == (
        "warning",
        "the payload is passed to keep at app/main.py:2",
    )
    assert only(only(compare(files, ("shop/main.py", "note: str", "pass")).changes).consumers).effect == "unaffected"
    assert compare(files | {"contractgraph.toml": "[diff]\nblock_unknown = true\n"}, without("price")).blocking


def test_a_body_of_another_form_blocks_unless_it_is_ignored(compare):
    listed = ("shop/main.py", "order() -> Order", "order() -> list[Order]")
    assert compare(system({"main.py": f"import requests\nkeep(requests.get({URL}).json())\n"}), listed).blocking
    assert not compare(system({"main.py": f"import requests\nprint(requests.get({URL}).ok)\n"}), listed).blocking


SENDERS = {
    "python": {"main.py": f'import requests\nrequests.post({URL}, json={{"kind": "gift"}})\n'},
    "callers": {
        "main.js": f"""
        const place = (draft) => fetch({URL}, {{ method: "POST", body: JSON.stringify(draft) }});
        place({{ kind: "gift" }});
        """
    },
    "go": {
        "main.go": f"""
        package main
        import ("bytes"; "encoding/json"; "net/http")
        type draft struct {{ Sort string `json:"kind"` }}
        func main() {{
            body, _ := json.Marshal(draft{{Sort: "gift"}})
            http.Post({URL}, "application/json", bytes.NewReader(body))
        }}
        """
    },
}


@pytest.mark.parametrize("files", SENDERS.values(), ids=SENDERS)
def test_a_request_is_judged_by_the_keys_and_values_that_it_sends(compare, files):
    def effect(old, new):
        return only(only(compare(system(files), ("shop/main.py", old, new)).changes).consumers).effect

    assert effect("size: int = 0", "size: int") == "broken"
    assert effect('"gift", ', "") == "broken"
    assert effect(', "bulk"', "") == "unaffected"


def test_no_secret_that_a_request_sends_is_stored(compare, tmp_path):
    body = '{"kind": "gift", "password": "opensesame", "auth": {"value": "swordfish"}, "x": "ghp_a1B2c3D4e5F6g7H8"}'
    compare.scan(system({"main.py": f"import requests\nrequests.post({URL}, json={body})\n"})).save(tmp_path / "s.json")
    stored = (tmp_path / "s.json").read_text()
    assert [word for word in ("gift", "opensesame", "swordfish", "ghp_") if word in stored] == ["gift"]


def test_letter_case_matters_only_to_a_decoder_that_minds_it(compare):
    recased = ("shop/main.py", "price: int", "Price: int")
    assert not compare(system(READERS["go"]), recased).blocking
    assert compare(system(READERS["promises"]), recased).blocking


@pytest.mark.parametrize(
    "relay",
    [
        {
            "main.py": f"""
            import flask, requests
            app = flask.Flask(__name__)
            @app.get("/bill")
            def bill():
                return {{"rows": requests.get({URL}).json()["lines"]}}
            """
        },
        {
            "main.js": f"""
            require("express")().get("/bill", async (req, res) => {{
              const order = await (await fetch({URL})).json();
              res.status(200).json({{ rows: order.lines }});
            }});
            """
        },
    ],
    ids=["returned", "sent"],
)
def test_the_client_of_a_service_that_relays_a_payload_is_its_reader(compare, relay):
    files = system(relay) | {
        "compose.yaml": compose("shop", "app", "screen"),
        "screen/requirements.txt": "requests\n",
        "screen/main.py": 'import requests\nprint(requests.get("http://app/bill").json()["rows"][0]["price"])\n',
    }
    change = only(compare(files, without("price")).blocking)
    assert [(one.site.file.split("/")[0], one.effect) for one in change.consumers] == [
        ("screen", "broken"),
        ("app", "unknown"),
    ]
    assert not compare(files, without("spare")).blocking


@pytest.mark.parametrize(
    ("call", "effect"),
    [
        (f"fetch({URL})", "broken"),
        ('fetch("http://shop/order?day=1")', "unaffected"),
        (f'require("axios").get({URL}, {{ params: {{ day }} }})', "unaffected"),
        (f'require("axios").get({URL}, {{ params }})', "unknown"),
        (f"$.get({URL}, {{ day }})", "unknown"),
    ],
)
def test_a_new_query_parameter_breaks_only_a_call_that_is_known_to_lack_it(compare, call, effect):
    diff = compare(system({"main.js": f"{call};\n"}), ("shop/main.py", "order()", "order(day: int)"))
    assert only(only(diff.changes).consumers).effect == effect


def test_the_files_that_an_import_goes_through_cost_a_scan_no_reads(tmp_path):
    main = f"import requests\nfrom step0 import show\nfrom other import bill\norder = requests.get({URL}).json()\n"
    files = {
        **{f"app/step{number}.py": f"from step{number + 1} import show" for number in range(8)},
        "app/step8.py": "def show(order):\n    print(order['note'])",
        "app/other.py": "def bill(order):\n    print(order['lines'])",
        "app/main.py": f"{main}show(order)\nbill(order)",
    }
    system = cg.scan(write(tmp_path, {**SHOP, **MANIFESTS["py"], **files}))
    (usage,) = (one.usage for one in system.contracts if one.role == "consumer")
    assert ({read.path for read in usage.reads}, usage.is_cut_short) == ({("note",), ("lines",)}, False)
