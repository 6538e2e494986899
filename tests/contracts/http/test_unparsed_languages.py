"""Clients and routers in languages that no front end reads."""

import random

import pytest

import contractgraph as cg
from contractgraph.dialects.http.script_paths import paths_in_code
from contractgraph.languages.occurrences import SourceText
from tests.contracts.http.test_inference import ROUTES, calling, desk, leads, links, server
from tests.kit import write

CLIENTS = {
    "a.coffee": """
holders = (id) -> request.get "#{base}/permits/#{id}/holders", done
renew = (id) ->
  url = "/permits/" + id + "/renewal"
  request
    .post(url)
""",
    "ajax.coffee": """
holders = (id) ->
  $.ajax
    type: 'GET'
    url: "/permits/#{id}/holders"
renew = (id) -> $.ajax url: "/permits/#{ids["a"]}/renewal", type: 'POST'
""",
    "a.elm": """
holders id = Http.get { url = base ++ "/permits/" ++ String.fromInt id ++ "/holders", expect = expect }
renew id =
    Http.request
        { method = "POST"
        , url = "/permits/" ++ id ++ "/renewal"
        }
""",
    "segments.elm": """
holders id = Http.get { url = Url.Builder.absolute [ "permits", id, "holders" ] [] }
renew id = Http.post { url = Url.Builder.crossOrigin base [ "permits", String.fromInt id, "renewal" ] [] }
""",
    "a.clj": """
(def base "/permits") ; it's "quoted"
(defn holders [id] (http/get (str base "/" id "/holders") {:as :json}))
(defn renew [id]
  (let [url (format "/permits/%s/renewal" id)]
    (http/post url)))
""",
    "effects.cljs": """
(fn [_ _] (get! (str "/permits/" id "/holders") {:handler (fn [found] found)}) {})
(fn [_ _] (post! "/permits/7/renewal" {:handler (fn [found] found)}) {})
""",
    "a.cljs": """
(reg-event-fx :holders (fn [_ [_ id]] {:http-xhrio {:method :get :uri (str "/permits/" id "/holders")}}))
(reg-event-fx :renew (fn [_ [_ id]] {:http-xhrio {:uri (str "/permits/" id "/renewal")
                                                  :method :post}}))
""",
    "a.lua": """
local res = httpc:request_uri(base .. "/permits/" .. id .. "/holders", { method = "GET" })
local url = string.format("%s/permits/%s/renewal", base, id)
httpc:request_uri(url, { method = "POST" })
""",
    "a.pl": """
my $res = $ua->get("$base/permits/$id/holders");
$ua->post($base . '/permits/' . $id . '/renewal', Content => $body);
""",
    "a.erl": """
holders(Id) -> httpc:request(get, {?BASE ++ "/permits/" ++ Id ++ "/holders", []}, [], []). % it's one
renew(Id) -> httpc:request(post, {io_lib:format("/permits/~s/renewal", [Id]), [], "", ""}, [], []).
""",
    "a.hs": """
holders n = Http.get (base <> "/permits/" <> n <> "/holders")
renew n = Http.post ("/permits/" ++ show n ++ "/renewal") body
""",
    "a.groovy": """
def holders(id) { client.get(path: "/permits/${id}/holders") }
def renew(id) { client.post path: "/permits/$id/renewal", body: [:] }
""",
    "a.swift": """
func holders(id: String) { AF.request("\\(base)/permits/\\(id)/holders", method: .get) }
func renew(id: String) {
    let url = URL(string: "\\(base)/permits/\\(id)/renewal")!
    AF.request(url, method: .post)
}
""",
    "mutated.swift": """
func holders(id: String) {
    var request = URLRequest(url: URL(string: "\\(base)/permits/\\(id)/holders")!)
    request.httpMethod = "GET"
    session.dataTask(with: request)
}
func renew(id: String) {
    var request = URLRequest(url: URL(string: "\\(base)/permits/\\(id)/renewal")!)
    request.httpMethod = "POST"
    session.dataTask(with: request)
}
""",
    "a.dart": """
holders(id) async => await http.get(Uri.parse('$base/permits/${ids['a']}/holders'));
renew(id) async {
  final uri = Uri.parse(base + '/permits/$id/renewal');
  await http.post(
    uri,
    body: {},
  );
}
""",
    "a.html": """
<p>It's <a href="/zones/7/streets">here</a></p>
<div hx-get="/permits/{{ id }}/holders"></div>
<button class="big" hx-post="/permits/{{ id }}/renewal">Renew</button>
""",
    "a.sh": """
PERMITS="$HALL/permits"
api GET "$PERMITS/$1/holders"
api POST $PERMITS/$1/renewal
""",
}


@pytest.mark.parametrize("file", CLIENTS)
def test_a_client_is_inferred_from_the_names_around_its_paths(tmp_path, file):
    system = cg.scan(write(tmp_path, server("permits", *ROUTES, prefix="/api") | desk(file, CLIENTS[file])))
    assert links(system) == ["permits GET /api/permits/{}/holders", "permits POST /api/permits/{}/renewal"]
    assert leads(system) == []


ROUTERS = {
    "a.coffee": "app.get '/permits/:id/holders', auth, routes.holders\n"
    "app.get '/zones/:id/streets', (req, res) -> res.send []\napp.get '/zones/:id/lamps', lamps",
    "a.clj": '(defroutes app (GET "/permits/:id/holders" [id] (holders id))\n'
    '  (context "/zones/:zone-id" [] (GET "/streets" [] (streets id))\n'
    '    (context "/lamps" [] (GET "/" request (lamps request)))))',
    "table.clj": '(router [["/permits/:id/holders" {:get holders}]\n'
    '  ["/zones/:id" ["/streets" {:get streets :post add}] ["/lamps" {:get {:handler lamps}}]]])',
    "a.pl": "get '/permits/:id/holders' => sub { };\nget '/zones/:id/streets' => \\&streets;\n"
    "get '/zones/:id/lamps' => sub { };",
    "a.lua": 'app:get("/permits/:id/holders", function(self) end)\napp:get("/zones/:id/streets", streets)\n'
    'app:get("/zones/:id/lamps", lamps)',
    "a.erl": "compile([{'_', [{\"/permits/:id/holders\", holders_handler, []},\n"
    '{"/zones/:id/streets", streets_h, []}, {"/zones/:id/lamps", lamps_h, []}]}]).',
    "a.hs": 'main = scotty 80 $ do\n  get "/permits/:id/holders" $ do\n    json []\n'
    '  get "/zones/:id/streets" $ do\n    json []\n  get "/zones/:id/lamps" $ do\n    json []',
}


@pytest.mark.parametrize("file", ROUTERS)
def test_a_router_is_inferred_from_the_calls_that_it_answers(tmp_path, file):
    files = {"permits/Dockerfile": "FROM scratch\nCOPY . .", "permits/main.py": "print()"}
    files[f"permits/{file}"] = ROUTERS[file]
    paths = ("/permits/{id}/holders", "/zones/{id}/streets", "/zones/{id}/lamps")
    system = cg.scan(write(tmp_path, files | calling("http://permits", *paths)))
    assert [link.split()[2] for link in links(system)] == sorted(path.replace("{id}", "{}") for path in paths)


def test_navigation_in_such_a_language_is_no_call(tmp_path):
    code = '$location.path "/permits/#{id}/holders"\nwindow.location.href = "/zones/#{id}/streets"\n'
    system = cg.scan(write(tmp_path, server("permits", *ROUTES) | desk("a.coffee", code)))
    assert links(system) == leads(system) == []


def test_source_that_is_cut_or_shuffled_is_read_without_a_fault():
    chance = random.Random(7)
    for file, code in [*CLIENTS.items(), *ROUTERS.items()] * 20:
        pieces = [code[at : at + chance.randrange(60)] for at in chance.sample(range(len(code)), 4)]
        text = "".join(pieces)
        assert all(1 <= fact.site.line <= text.count("\n") + 1 for fact in paths_in_code(SourceText(file, text)))


def test_only_the_nearest_operands_of_an_endless_concatenation_are_read():
    facts = list(paths_in_code(SourceText("a.lua", "x = " + " .. ".join(['"/zones"'] * 300))))
    assert facts and max(len(fact.url.render()) for fact in facts) < 300


@pytest.mark.parametrize("file", ["a.coffee", "a.cjsx", "a.elm", "a.gleam", "a.purs"])
def test_a_file_whose_tokens_alone_are_read_counts_as_unread(tmp_path, file):
    system = cg.scan(write(tmp_path, server("permits", *ROUTES) | desk(file, "x = 1\n")))
    assert [(row.service, row.files) for row in system.diagnostics.coverage.unread] == [("desk", 1)]
