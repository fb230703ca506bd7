import signal

import pytest

from tamiz import Scorer
from tamiz.api.app import create_app
from tamiz.scoring.policies import PolicyFile

POLICIES = '[kids]\nblock = { aggressive = 0.5 }\nreview_words = ["plairo"]\n'
TEXTS = ["Eres un idiota y nadie te soporta", "Ya llegó el pl4iro", "Qué bonito día"]


@pytest.fixture(scope="module")
def moderator(scorer):
    return Scorer(scorer.models, policy_file=PolicyFile(text=POLICIES))


@pytest.fixture(scope="module")
def client(moderator):
    return create_app(moderator, access_log=False).test_client()


def test_both_routes_decide_as_python_does(client, moderator):
    expected = [r["decision"] for r in moderator.score_tweets(TEXTS, explain=True, policy="kids")]
    assert [decision["action"] for decision in expected] == ["block", "review", "allow"]
    options = {"policy": "kids", "explain": True}
    batch = client.post("/v1/tweets/batch", json={"tweets": TEXTS, **options}).json["results"]
    alone = [client.post("/v1/tweets/score", json={"text": t, **options}).json for t in TEXTS]
    assert [result["decision"] for result in batch + alone] == expected * 2


@pytest.mark.parametrize("policy", ["Kids", "", 7, ["kids"]])
def test_an_unknown_policy_is_refused(client, policy):
    for route, body in (("score", {"text": "hola"}), ("batch", {"tweets": []})):
        answer = client.post(f"/v1/tweets/{route}", json=body | {"policy": policy})
        assert (answer.status_code, list(answer.json["errors"])) == (422, ["policy"])


def test_the_policies_are_listed_as_they_apply(client):
    default, kids = client.get("/v1/policies").json["policies"]
    assert (default["name"], default["block"]) == ("default", {})
    assert kids["review"]["hateful"] is True
    assert (kids["block"], kids["review_words"]) == ({"aggressive": 0.5}, ["plairo"])


def test_sighup_reloads_a_good_file_and_refuses_a_bad_one(start_server, tmp_path):
    file = tmp_path / "policies.toml"
    file.write_text(POLICIES)
    server = start_server("--policies", file, env={"TAMIZ_WORKERS": "1"})

    def action():
        body = {"text": TEXTS[1], "policy": "kids"}
        return server.post("/v1/tweets/score", body).json()["decision"]["action"]

    assert action() == "review"
    file.write_text(POLICIES.replace("review_words", "block_words"))
    server.reload(1)
    assert action() == "block"
    file.write_text(POLICIES.replace("0.5", "50"))
    server.process.send_signal(signal.SIGHUP)
    server.wait_for(lambda: "line 2: kids.block.aggressive" in server.log_path.read_text())
    assert action() == "block"
    counts = [
        server.metric("tamiz_decisions_total", policy="kids", action=action)
        for action in ("allow", "review", "block")
    ]
    assert counts == [0, 1, 2]


def test_a_bad_file_stops_the_start(start_server, tmp_path):
    (tmp_path / "policies.toml").write_text("[kids]\nblok = {}")
    server = start_server(env={"TAMIZ_POLICIES": str(tmp_path / "policies.toml")}, wait=False)
    assert server.process.wait(180) == 1
    assert "policies.toml, line 2: kids.blok: unknown setting" in server.log_path.read_text()
