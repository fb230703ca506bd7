"""The console in headless Chromium, against the real service."""

import json
import re

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

INSULT = "Eres un idiota y un imbécil"
MARKUP = "<img src=x onerror=\"document.title='ran'\"><b>hola</b> &amp; </blockquote>"
PHONE = {"width": 320, "height": 640}


@pytest.fixture
def console(page, server):
    page.goto(server.url)
    return page


def score(page, text):
    page.locator("#tweet-text").fill(text)
    page.get_by_role("button", name="Score").click()


def profile(page, text):
    page.get_by_role("tab", name="Timeline").click()
    page.locator("#timeline-text").fill(text)
    page.get_by_role("button", name="Profile").click()


def answer_with(page, path, **fields):
    """Lay fields over the service's answer, as a deployment's own models would."""

    def extend(route):
        route.fulfill(json={**route.fetch().json(), **fields})

    page.route(f"**{path}", extend)


def row(page, name):
    return page.locator(".attribute, .trait").filter(has=page.get_by_text(name, exact=True))


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


@pytest.mark.parametrize("path", ["/", "/docs", "/static/console.js"])
def test_pages_need_no_key_and_forbid_outside_assets(keyed_server, path):
    response = keyed_server.get(path)
    assert response.status_code == 200
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_typing_shows_the_scores_and_words_of_the_api(console, server, scorer):
    # Each emoji is one code point and two UTF-16 units.
    text = f"😀😀🇲🇽 {INSULT}"
    result = server.post("/v1/tweets/score", {"text": text, "explain": True}).json()
    models = server.get("/v1/models").json()["models"]
    thresholds = {each["name"]: each["threshold"] for each in models if each["language"] == "es"}
    console.locator("#tweet-text").fill(text)

    for name in scorer.attributes:
        shown = row(console, name.title())
        shown.click()
        figure = float(shown.locator(".figure").inner_text())
        assert figure == pytest.approx(result[name]["score"], abs=0.0051)
        expect(shown.locator(".tag")).to_have_text(
            "Flagged" if result[name]["flagged"] else "Not flagged"
        )
        expect(shown.locator(".threshold")).to_have_text(f"Threshold {thresholds[name]}")
        spans = sorted(result[name]["spans"], key=lambda span: -abs(span["weight"]))
        words = [text[span["start"] : span["end"]] for span in spans]
        marked = console.locator("blockquote mark").all_text_contents()
        assert set(words[:1]) <= set(marked) <= set(words)
    assert result["aggressive"]["spans"]
    assert console.locator("blockquote").text_content() == text


def test_the_heavier_span_wins_an_overlap_and_slight_ones_are_unmarked(console):
    spans = [
        {"start": start, "end": end, "weight": weight}
        for start, end, weight in [(0, 7, -0.5), (4, 12, 2), (13, 19, 0.1)]
    ]
    answer_with(console, "/v1/tweets/score", spam={"score": 1, "flagged": True, "spans": spans})
    score(console, "uno dos tres cuatro")
    expect(console.locator("blockquote mark")).to_have_text(["uno ", "dos tres"])
    expect(console.locator("blockquote mark.lowers")).to_have_text("uno ")


def test_markup_stays_text(console):
    score(console, f"{INSULT} {MARKUP}")
    expect(console.locator("blockquote")).to_have_text(f"{INSULT} {MARKUP}")

    evidence = [{"index": 0, "term": "<b>adiós</b>"}]
    trait = {"label": MARKUP, "scores": {MARKUP: 1}, "evidence": evidence}
    answer_with(console, "/v1/authors/profile", team=trait)
    profile(console, MARKUP)
    expect(row(console, "Team").locator(".label")).to_have_text(MARKUP)
    expect(row(console, "Team").locator(".evidence li")).to_have_text(f"Line 1{MARKUP}<b>adiós</b>")
    expect(console.locator("main img, main b")).to_have_count(0)
    assert console.title() == "Tamiz"


def test_abstentions_give_their_reason_and_no_guess(console):
    console.get_by_role("button", name="French").click()
    expect(row(console, "Aggressive")).to_contain_text("Can’t tell")
    expect(row(console, "Aggressive")).to_contain_text("does not cover this language")
    expect(console.locator(".meter")).to_have_count(0)

    profile(console, "Buenos días")
    expect(row(console, "Occupation")).to_contain_text("Can’t tell")
    expect(row(console, "Occupation").locator(".shares")).to_have_count(0)


def test_a_deployments_own_attributes_appear(console):
    topic = {"label": "sport", "scores": {"politics": 0.25, "sport": 0.75}}
    spam = {"score": None, "flagged": None, "reason": "a_new_reason"}
    answer_with(console, "/v1/tweets/score", topic=topic, crypto_spam=spam)
    score(console, "Qué golazo")
    expect(row(console, "Topic").locator(".shares")).to_have_text("Sport0.75Politics0.25")
    expect(row(console, "Crypto spam")).to_contain_text("A new reason")


def test_the_example_timeline_shows_each_traits_evidence(console, server):
    console.get_by_role("tab", name="Timeline").click()
    console.get_by_role("button", name="A doctor in the north").click()
    tweets = console.locator("#timeline-text").input_value().splitlines()
    result = server.post("/v1/authors/profile", {"tweets": tweets}).json()

    expect(row(console, "Country").locator(".label")).to_have_text("Mexico")
    for name, trait in [
        ("Aggressiveness", result["aggressiveness"]),
        ("Region", result["location"]["region"]),
        ("Occupation", result["occupation"]),
    ]:
        quoted = [tweets[item["index"]] for item in trait["evidence"]]
        assert quoted
        expect(row(console, name).locator("blockquote")).to_have_text(quoted)


def test_an_evidence_term_is_marked_as_the_author_wrote_it(console):
    evidence = [{"index": 0, "term": "leon"}]
    answer_with(console, "/v1/authors/profile", team={"label": "green", "evidence": evidence})
    profile(console, "🦁 Un camaleón en ¡LEÓN!")
    expect(row(console, "Team").locator("blockquote")).to_have_text("🦁 Un camaleón en ¡LEÓN!")
    expect(row(console, "Team").locator("mark")).to_have_text("LEÓN")


TWEETS = ["[foto] hola, qué tal", "2024"]
RECORDS = [{"id": str(number), "text": text} for number, text in enumerate(TWEETS, 1)]
ARCHIVED = [{"tweet": {"id_str": "1", "full_text": text}} for text in TWEETS]


def test_a_timeline_may_be_pasted_in_any_format(console):
    for pasted in [
        "\n[foto] hola, qué tal\n \n2024\n",
        json.dumps(TWEETS, indent=2),
        json.dumps(RECORDS, indent=2),
        json.dumps({"tweets": RECORDS}),
        json.dumps({"data": RECORDS, "meta": {"result_count": 2}}, indent=2),
        f"window.YTD.tweets.part0 = {json.dumps(ARCHIVED, indent=2)}",
        "\n".join(map(json.dumps, RECORDS)),
        'id,text\n1,"[foto] hola, qué tal"\n2,2024',
    ]:
        with console.expect_request("**/v1/authors/profile") as sent:
            profile(console, pasted)
        assert sent.value.post_data_json == {"tweets": TWEETS}, pasted


def test_a_pasted_bio_is_part_of_the_profile(console):
    with console.expect_request("**/v1/authors/profile") as sent:
        profile(console, json.dumps({"bio": "Enfermera", "tweets": TWEETS}))
    assert sent.value.post_data_json == {"tweets": TWEETS, "bio": "Enfermera"}


def test_a_timeline_that_cannot_be_read_whole_is_refused(console):
    lines = [json.dumps({"text": f"hola {number}"}) for number in range(30)]
    lines[16] = lines[16][:-4]
    for pasted, message in [
        ("\n".join(lines), "Line 17: Not valid JSON"),
        ('["hola", "adi', "Not valid JSON"),
        ('[{"foo": 1}]', "foo"),
        ("author,text\nana,hola\neva,adiós", "2 authors"),
    ]:
        profile(console, pasted)
        expect(console.get_by_role("alert")).to_contain_text(message)
        expect(console.locator(".trait")).to_have_count(0)


def test_a_profile_goes_when_its_text_does(console):
    profile(console, INSULT)
    expect(row(console, "Aggressiveness")).to_be_visible()
    console.locator("#timeline-text").fill("Buenos días")
    expect(console.locator(".trait")).to_have_count(0)


def test_a_text_outlasts_examples_and_a_visit_to_the_reference(console):
    text = console.locator("#timeline-text")
    profile(console, "Mi texto\nen dos líneas")
    console.get_by_role("button", name="A doctor in the north").click()
    console.get_by_role("button", name="Too little to go on").click()
    console.reload()
    console.get_by_role("button", name="Restore my text").click()
    expect(text).to_have_value("Mi texto\nen dos líneas")
    console.get_by_role("link", name="API reference").click()
    console.get_by_role("link", name="Console").click()
    expect(text).to_be_visible()
    expect(text).to_have_value("Mi texto\nen dos líneas")


def test_every_insult_of_a_timeline_is_listed_by_line_and_id(console):
    texts = [INSULT, "Buenos días a todos"] * 12
    profile(
        console, "\n".join(json.dumps({"id": 10**18 + i, "text": t}) for i, t in enumerate(texts))
    )
    places = [f"Line {i + 1} · id {10**18 + i}" for i in range(0, 24, 2)]
    expect(row(console, "Aggressiveness").locator("li .note")).to_have_text(places)


def test_too_few_tweets_says_how_many_are_needed(console, server):
    profile(console, "Buenos días\nQué sueño tengo")
    spreader = row(console, "Hate spreader")
    expect(spreader).to_contain_text("Too few tweets")
    expect(spreader.locator(".meter, .figure")).to_have_count(0)
    needed = int(re.search(r"needs (\d+) tweets, and has 2", spreader.inner_text())[1])
    reasons = [
        server.post("/v1/authors/profile", {"tweets": ["Buenos días"] * count})
        .json()["hate_spreader"]
        .get("reason")
        for count in (needed - 1, needed)
    ]
    assert reasons == ["too_few_tweets", None]


def test_a_server_that_hangs_leaves_no_old_verdict(page, server):
    page.add_init_script(
        "const timeout = AbortSignal.timeout; "
        "AbortSignal.timeout = (ms) => timeout.call(AbortSignal, ms / (window.haste ?? 1))"
    )
    page.goto(server.url)
    score(page, INSULT)
    expect(page.locator("blockquote")).to_have_text(INSULT)
    held = []
    page.route("**/v1/tweets/score", lambda route: held.append(route))
    score(page, "hola")
    expect(page.locator("#tweet .answer")).to_have_text("Waiting for the server…")
    page.evaluate("window.haste = 100")
    score(page, "adiós")
    expect(page.get_by_role("alert")).to_contain_text("did not answer within 15 seconds")
    for route in held:
        route.abort()


def test_the_verdict_and_the_words_of_a_long_text_are_in_view(console):
    console.set_viewport_size({"width": 1280, "height": 900})
    score(console, f"{'Hoy hace buen día en la ciudad. ' * 500}{INSULT}")
    expect(console.locator(".decision .action")).to_have_text("Review")
    for selector in (".decision", ".attribute", "blockquote mark"):
        expect(console.locator(selector).last).to_be_in_viewport()


def test_a_refusal_replaces_the_last_answer(console):
    score(console, "hola")
    expect(console.locator("blockquote")).to_have_text("hola")
    score(console, "hola " * 7000)
    expect(console.get_by_role("alert")).to_contain_text("32,768")
    expect(console.locator("blockquote")).to_have_count(0)


def test_a_slow_answer_does_not_replace_a_later_one(console):
    held = []
    console.route("**/v1/tweets/score", lambda route: held.append(route), times=1)
    score(console, "primero")
    score(console, "segundo")
    expect(console.locator("blockquote")).to_have_text("segundo")
    with console.expect_request_finished():
        held[0].continue_()
    console.wait_for_timeout(100)
    assert console.locator("blockquote").text_content() == "segundo"


def test_a_key_is_asked_for_and_works(page, keyed_server):
    page.goto(keyed_server.url)
    score(page, INSULT)
    expect(page.get_by_role("alert")).to_contain_text("needs an API key")
    expect(page.get_by_label("API key")).to_be_focused()

    page.keyboard.type("wrong\n")
    expect(page.get_by_role("alert")).to_contain_text("does not accept")
    page.get_by_label("API key").fill(f" {keyed_server.key} ")
    page.keyboard.press("Enter")
    expect(row(page, "Aggressive").locator(".tag")).to_have_text("Flagged")


def test_the_keyboard_reaches_everything(console):
    def tab_to(selector, key="Tab"):
        for _ in range(20):
            console.keyboard.press(key)
            if console.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"{selector} is out of reach")

    tab_to("#tweet-text")
    console.keyboard.insert_text(INSULT)
    console.keyboard.press("Control+Enter")
    expect(console.locator("blockquote")).to_have_text(INSULT)
    tab_to("[name=attribute]")
    chosen = console.locator("[name=attribute]:checked").input_value()
    console.keyboard.press("ArrowDown")
    expect(console.locator("[name=attribute]:checked")).not_to_have_value(chosen)

    tab_to("#tweet-tab", "Shift+Tab")
    console.keyboard.press("ArrowRight")
    tab_to("#timeline-text")
    console.keyboard.insert_text(f"hola\n{INSULT}")
    console.keyboard.press("Control+Enter")
    expect(row(console, "Aggressiveness").locator("blockquote")).to_have_text(INSULT)


def test_the_pages_work_under_a_proxys_prefix(page, server, behind_proxy):
    page.goto(behind_proxy(server))
    score(page, INSULT)
    expect(page.locator("blockquote")).to_have_text(INSULT)
    profile(page, INSULT)
    expect(row(page, "Aggressiveness")).to_contain_text("1 flagged")


def test_nothing_is_wider_than_a_phone(console):
    console.set_viewport_size(PHONE)
    long = f"{INSULT} {'ja' * 200}"
    score(console, long)
    expect(console.locator(".decision")).to_be_in_viewport()
    assert not overflows(console)
    profile(console, long)
    expect(row(console, "Aggressiveness")).to_be_visible()
    assert not overflows(console)
