"""A base URL under a key that may name a secret."""

import pytest

import contractgraph as cg
from tests.kit import write

CLIENT = 'import os, requests\nrequests.post(os.environ["HALL_URL_PRIVATE"] + "zones/import")'


@pytest.mark.parametrize(
    ("path", "is_kept"), [("api/", True), ("api/v2/", True), ("api/opensesame/", False), ("v123456/", False)]
)
def test_only_the_root_of_an_api_is_kept(tmp_path, path, is_kept):
    setting = f"HALL_URL_PRIVATE=http://hall.internal:5000/{path}"
    write(tmp_path, {"desk/requirements.txt": "requests", "desk/main.py": CLIENT, "desk/.env": setting})
    [call] = [one for one in cg.scan(tmp_path).contracts if one.type == "http"]
    assert call.key == (f"POST /{path}zones/import" if is_kept else "POST /{}zones/import")
