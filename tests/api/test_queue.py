"""The review queue in headless Chromium, against the real service."""

import json
import shutil
from pathlib import Path

import pytest

from tamiz import Scorer
from tamiz.scoring.policies import PolicyFile

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

OWN_MODELS = Path(__file__).parents[1] / "fixtures" / "format2"
MARKUP = "=1+1 <img src=x onerror=\"document.title='ran'\"> eres un imbécil \ud83d"
TEXTS = [
    "Gracias por la nota, muy bien explicada",
    "😀🇲🇽 Eres un idiota y nadie te soporta",
    "Los migrantes son una plaga, que se larguen todos",
    "Nous avons passé une très belle journée au bord de la mer avec les enfants",
    "Pinche tráfico, qué puta hueva",
    "Nobody asked you, you clueless idiot",
    "Ya llegó el pl4iro",
    "Compra seguidores aquí",
]
POLICIES = """
["foro ñ"]
review = { queja = 0.99 }
block = { hateful = true }
review_words = ["plairo", 'di "hola"']
block_words = ["compra seguidores"]
"""


def drop(page, texts=TEXTS, more=""):
    lines = (json.dumps({"id": 10**18 + i, "text": text}) for i, text in enumerate(texts))
    choose(page, "comments.jsonl", ("\n".join(lines) + more).encode())


def choose(page, name, content):
    page.get_by_role("tab", name="Review queue").click()
    page.locator("[type=file]").set_input_files({"name": name, "mimeType": "", "buffer": content})


def downloaded(page, button):
    with page.expect_download() as download:
        page.locator(f"#download-{button}").click()
    return download.value.path().read_text("utf-8")


def labels(page):
    rows = map(json.loads, downloaded(page, "labels").splitlines())
    return {row.pop("text"): row for row in rows}


def comments(page):
    return page.locator(".comment blockquote")


def queue_of(scorer, policy=None):
    results = scorer.score_tweets(TEXTS, policy=policy)
    order = (-results.priorities).argsort(kind="stable")
    return [TEXTS[i] for i in order if results.actions[i] != "allow"]


def move(page, name, threshold):
    page.get_by_role("slider", name=f"{name} threshold").fill(threshold)


@pytest.fixture
def queue(page, server):
    page.goto(server.url)
    drop(page)
    expect(comments(page).first).to_be_visible()
    return page


def test_the_worst_come_first_with_their_words_marked(queue, scorer):
    expected = queue_of(scorer)
    expect(comments(queue)).to_have_text(expected)
    expect(queue.locator("#queue-count")).to_have_text(f"{len(expected)} of 8 in the queue")
    insult = queue.locator(".comment", has_text="nadie te soporta")
    expect(insult.locator("mark", has_text="idiota")).to_have_text("idiota")
    expect(insult.locator(".place")).to_have_text(f"Line 2 · id {10**18 + 1}")

    queue.locator("#filter").select_option("vulgar")
    expect(comments(queue)).to_have_text([TEXTS[4]])
    queue.locator("#filter").select_option("")
    queue.locator("#view").select_option("allowed")
    expect(comments(queue)).to_have_count(len(TEXTS) - len(expected))


def test_the_downloaded_policy_gives_the_queue_that_was_shown(queue, scorer):
    before = set(comments(queue).all_text_contents())
    move(queue, "Aggressive", "1")
    queue.get_by_label("Vulgar", exact=True).check()
    queue.get_by_label("Hateful", exact=True).uncheck()
    shown = set(comments(queue).all_text_contents())
    assert shown != before
    expect(queue.locator("#queue-count b")).to_have_text(str(len(shown)))
    policy = downloaded(queue, "policy")
    assert set(queue_of(Scorer(scorer.models, policy_file=PolicyFile(text=policy)))) == shown
    queue.reload()
    assert downloaded(queue, "policy") == policy


def test_labels_from_the_keyboard_outlast_a_reload_and_a_moved_threshold(queue):
    queue.locator("#filter").select_option("aggressive")
    first, second, third = comments(queue).all_text_contents()[:3]
    digit = queue.locator(".comment").first.locator(".tag", has_text="Vulgar").inner_text()[0]
    for key in ["w", "k", "r", "r", "k", "u", "w", digit, digit]:
        queue.keyboard.press(key)
    queue.reload()
    expected = {
        first: {"aggressive": 1, "vulgar": None},
        second: {"aggressive": 0, "vulgar": None},
        third: {"aggressive": None, "vulgar": 0},
    }
    ids = {text: {"id": str(10**18 + TEXTS.index(text))} for text in expected}
    assert labels(queue) == {text: ids[text] | values for text, values in expected.items()}
    control = queue.locator(".control", has_text="Aggressive")
    expect(control).to_contain_text("2 labelled: 1 false alarm, 0 missed")
    move(queue, "Aggressive", "1")
    expect(control).to_contain_text("2 labelled: 0 false alarms, 1 missed")


def test_labels_follow_their_text_into_another_file_until_they_are_forgotten(queue):
    first = comments(queue).first.text_content()
    queue.keyboard.press("r")
    drop(queue, [MARKUP])
    expect(comments(queue)).to_contain_text(["<img src=x"])
    expect(queue.locator("[aria-pressed=true], main img")).to_have_count(0)
    queue.get_by_role("button", name="Wrong").click()
    expect(queue.locator("#label-note")).to_contain_text("1 label from other files")
    assert labels(queue).keys() == {first, MARKUP}

    queue.on("dialog", lambda dialog: dialog.accept())
    with queue.expect_event("load"):
        queue.locator("#forget").click()
    drop(queue)
    expect(comments(queue).first).to_be_visible()
    expect(queue.locator("#download-labels")).to_have_text("Download 0 labels")


def test_a_browser_that_keeps_nothing_says_so(page, server):
    page.add_init_script("indexedDB.open = () => { throw new DOMException('', 'SecurityError') }")
    page.goto(server.url)
    drop(page)
    page.get_by_role("button", name="Right").first.click()
    expect(page.locator("#label-note")).to_contain_text("can’t keep your labels")
    assert len(labels(page)) == 1


def test_unreadable_rows_and_files_are_explained(page, server):
    page.goto(server.url)
    drop(page, more='\n{"text": ')
    page.get_by_text("1 row could not be read").click()
    expect(page.locator(".unread li")).to_contain_text("Line 9: Not valid JSON")

    choose(page, "excel.csv", "id;texto\n1;Eres un imbécil".encode("cp1252"))
    expect(page.get_by_role("alert")).to_contain_text("cp1252")
    expect(comments(page).first).to_be_hidden()
    page.get_by_label("Encoding").fill("cp1252")
    page.keyboard.press("Enter")
    expect(comments(page)).to_have_text(["Eres un imbécil"])


def test_a_file_may_be_dropped_anywhere(page, server):
    page.goto(server.url)
    page.get_by_role("tab", name="Review queue").click()
    transfer = page.evaluate_handle("new DataTransfer()")
    transfer.evaluate("it => { it.items.add(new File(['Eres un idiota'], 'a.txt')) }")
    page.dispatch_event("h1", "drop", {"dataTransfer": transfer})
    expect(comments(page)).to_have_text(["Eres un idiota"])


def test_a_large_file_goes_in_parts_and_carries_on_after_a_failure(page, server):
    sizes = []

    def answer(route):
        body = route.request.post_data_json
        sizes.append(len(body["tweets"]))
        if len(sizes) == 3:
            return route.fulfill(status=503, json={"message": "Try again."})
        return route.continue_(post_data=json.dumps(body | {"mode": "fast"}))

    page.route("**/v1/tweets/batch", answer)
    page.goto(server.url)
    with page.expect_request("**/v1/files/read?*"):
        drop(page, [f"Eres un idiota y un imbécil, te lo digo {i} veces" for i in range(4000)])
    expect(page.get_by_role("alert")).to_have_text("Try again.")
    expect(page.locator("#progress-text")).to_have_text("Scored 500 of 4,000 comments")
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("#queue-count")).to_have_text("4,000 of 4,000 in the queue")
    assert max(sizes) == 250
    expect(comments(page)).to_have_count(25)
    for _ in range(25):
        page.keyboard.press("j")
    expect(page.locator("#page-range")).to_have_text("26–50 of 4,000")
    page.unroute_all(behavior="ignoreErrors")


def test_own_models_and_policies_behind_a_proxy_and_a_key(
    page, start_server, behind_proxy, tmp_path
):
    for name in ("queja-es", "tema-es"):
        shutil.copytree(OWN_MODELS / name, tmp_path / "models" / name)
    (tmp_path / "p.toml").write_text(POLICIES, "utf-8")
    options = ["--models", tmp_path / "models", "--policies", tmp_path / "p.toml"]
    server = start_server(*options, env={"TAMIZ_API_KEYS": "key", "TAMIZ_WORKERS": "1"})
    page.goto(behind_proxy(server))
    drop(page)
    expect(page.get_by_role("alert")).to_contain_text("needs an API key")
    page.get_by_label("API key").fill("key")
    page.keyboard.press("Enter")
    page.locator("#queue-policy").select_option("foro ñ")
    expect(page.get_by_role("spinbutton", name="Queja threshold")).to_have_value("0.99")

    key = {"Authorization": "Bearer key"}
    answer = server.post("/v1/tweets/batch", {"tweets": TEXTS, "policy": "foro ñ"}, headers=key)
    actions = [result["decision"]["action"] for result in answer.json()["results"]]
    page.locator("#view").select_option("all")
    for text, action in zip(TEXTS, actions, strict=True):
        expect(page.locator(".comment", has_text=text).locator(".action")).to_have_text(
            action.title()
        )
    expect(page.locator("mark.listed")).to_have_text(["Compra seguidores", "pl4iro"])

    listed = server.get("/v1/policies", headers=key).json()["policies"]
    flags = page.locator("#filter option").evaluate_all("all => all.map(each => each.value)")
    saved = PolicyFile(text=downloaded(page, "policy")).policies(flags)
    assert [policy.to_dict() for policy in saved.values()] == listed

    page.get_by_role("tab", name="Tweet").click()
    page.locator("#tweet [name=policy]").select_option("foro ñ")
    page.locator("#tweet-text").fill(TEXTS[-1])
    expect(page.locator(".decision")).to_contain_text("Blocked word")
    expect(page.locator(".attribute", has_text="Tema").locator(".label")).to_be_visible()


def test_the_queue_fits_a_phone(queue):
    queue.set_viewport_size({"width": 320, "height": 640})
    drop(queue, [f"Eres un idiota {'ja' * 200}"])
    expect(comments(queue)).to_contain_text(["jaja"])
    assert not queue.evaluate("document.documentElement.scrollWidth > innerWidth")
