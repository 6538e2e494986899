"""A response's fields are found behind `any`, helpers, envelopes and serialisers."""

import pytest

from tests.change.kit import compose, fates, only

GO = """
    package main
    import ("encoding/json"; "net/http")
    type quote struct {{
        Price int `json:"bid"`
    }}
    type envelope struct {{
        Data any `json:"data"`
    }}
    func wrap(value any) any {{ return envelope{{Data: value}} }}
    func load() (any, error) {{ return quote{{Price: 1}}, nil }}
    func respond(w http.ResponseWriter, body any) {{ json.NewEncoder(w).Encode(body) }}
    func main() {{
        http.HandleFunc("GET /latest", func(w http.ResponseWriter, r *http.Request) {{
            found, _ := load()
            {}
        }})
    }}
    """
DJANGO = """
    from django.urls import path
    from rest_framework import generics, serializers, views
    from rest_framework.response import Response
    class QuoteSerializer(serializers.ModelSerializer):
        size = serializers.IntegerField()
        class Meta:
            fields = ["size", "bid"]
    {}
    urlpatterns = [path("latest", Latest.as_view())]
    """
OWN_VIEW = """class Latest(views.APIView):
        def get(self, request):
            serializer = QuoteSerializer(load(), many=True)
            return Response(serializer.data)"""
GENERIC_VIEW = "class Latest(generics.ListAPIView):\n        serializer_class = QuoteSerializer"
PYTHON = {"quotes/requirements.txt": "django\nflask\n"}
SERVERS = {
    "go-any": ({"quotes/go.mod": "module quotes\n", "quotes/main.go": GO.format("respond(w, found)")}, ""),
    "go-envelope": (
        {"quotes/go.mod": "module quotes\n", "quotes/main.go": GO.format("json.NewEncoder(w).Encode(wrap(found))")},
        '["data"]',
    ),
    "express-helper": (
        {
            "quotes/package.json": '{"name": "quotes", "dependencies": {"express": "4"}}',
            "quotes/main.js": """
                const reply = (res, result) => res.json({ result });
                function present(row) { return { bid: row.price }; }
                require("express")().get("/latest", (req, res) => reply(res, present(load())));
                """,
        },
        '["result"]',
    ),
    "spring-wildcard": (
        {
            "quotes/pom.xml": "<project><artifactId>quotes</artifactId></project>",
            "quotes/Quotes.java": """
                import org.springframework.web.bind.annotation.*;
                record Quote(int bid) {}
                @RestController class Quotes {
                    @GetMapping("/latest") ResponseEntity<?> latest() { return ResponseEntity.ok(new Quote(1)); }
                }
                """,
        },
        "",
    ),
    "drf-view": (PYTHON | {"quotes/urls.py": DJANGO.format(OWN_VIEW)}, "[0]"),
    "drf-generic": (PYTHON | {"quotes/urls.py": DJANGO.format(GENERIC_VIEW)}, '["results"][0]'),
    "marshmallow": (
        PYTHON
        | {
            "quotes/main.py": """
                from flask import Flask, jsonify
                from marshmallow import Schema, fields
                class QuoteSchema(Schema):
                    price = fields.Int(data_key="bid")
                quotes = QuoteSchema(many=True)
                app = Flask(__name__)
                @app.get("/latest")
                def latest():
                    return jsonify(data=quotes.dump(load()))
                """
        },
        '["data"][0]',
    ),
    "rails": (
        {
            "quotes/Gemfile": "gem 'rails'\n",
            "quotes/config/routes.rb": 'Rails.application.routes.draw do\n  get "latest", to: "quotes#latest"\nend\n',
            "quotes/app/controllers/quotes_controller.rb": """
                class QuotesController < ApplicationController
                  def latest
                    render json: Quote.last, serializer: QuoteSerializer
                  end
                end
                """,
            "quotes/app/serializers/quote_serializer.rb": """
                class QuoteSerializer < ActiveModel::Serializer
                  attributes :size, :bid
                end
                """,
        },
        "",
    ),
    "rails by convention": (
        {
            "quotes/Gemfile": "gem 'rails'\n",
            "quotes/config/routes.rb": "Rails.application.routes.draw do\n  get 'latest', to: 'quotes#show'\nend\n",
            "quotes/app/controllers/quotes_controller.rb": """
                class QuotesController < ApplicationController
                  def show
                    render json: @quote
                  end
                end
                """,
            "quotes/app/serializers/quote_serializer.rb": """
                class QuoteSerializer < ActiveModel::Serializer
                  attributes :size, :bid
                end
                """,
        },
        "",
    ),
    "anonymous object": (
        {
            "quotes/quotes.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web" />',
            "quotes/Program.cs": """
                var app = WebApplication.Create();
                app.MapGet("/latest", () => Results.Ok(new { Best = new { Size = 2, bid = 1 } }));
                """,
        },
        '["best"]',
    ),
}


@pytest.mark.parametrize(("server", "keys"), SERVERS.values(), ids=SERVERS)
def test_a_renamed_field_breaks_its_reader(compare, server, keys):
    desk = {
        "compose.yaml": compose("quotes", "desk"),
        "desk/requirements.txt": "requests\n",
        "desk/main.py": f'import requests\nquote = requests.get("http://quotes/latest").json()\nquote{keys}["bid"]\n',
    }
    change = only(compare(desk | server, (list(server)[-1], "bid", "offer")).blocking)
    assert fates(change) == [("desk", "desk/main.py:2", "broken", "desk/main.py:3")]
