"""The API reference in headless Chromium, against the real service."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def execute(page, operation_id):
    operation = page.locator(f".opblock[id$='-{operation_id}']")
    operation.locator(".opblock-summary-control").click()
    with page.expect_response(lambda response: "/v1" in response.url) as answered:
        operation.get_by_role("button", name="Execute").click()
    return answered.value


def test_the_viewers_files_are_where_its_package_had_them_and_can_be_cached(client):
    for name, kind in (("swagger-ui.css", "css"), ("swagger-ui-bundle.js", "javascript")):
        answer = client.get(f"/docs/{name}")
        assert (answer.status_code, answer.mimetype.endswith(kind)) == (200, True)
        again = client.get(f"/docs/{name}", headers={"If-None-Match": answer.headers["ETag"]})
        assert again.status_code == 304


def test_every_route_is_shown_and_can_be_tried_under_a_proxys_prefix(page, server):
    def proxy(route):
        url = route.request.url
        if "/tamiz/" in url:
            route.fulfill(response=route.fetch(url=url.replace("/tamiz/", "/")))
        else:
            route.abort()

    page.route("**/*", proxy)
    page.goto(f"{server.url}/tamiz/docs")
    paths = server.get("/openapi.json").json()["paths"]
    expect(page.locator(".opblock")).to_have_count(sum(map(len, paths.values())))
    answer = execute(page, "scoreTweet")
    assert (answer.url, answer.status) == (f"{server.url}/tamiz/v1/tweets/score", 200)
    expect(page.locator(".live-responses-table")).to_contain_text('"aggressive"')


def test_the_keys_header_is_described_and_the_key_is_shared_with_the_console(page, keyed_server):
    page.goto(f"{keyed_server.url}/docs")
    expect(page.locator(".info").first).to_contain_text("Authorization: Bearer KEY")
    assert execute(page, "listModels").status == 401

    page.get_by_role("button", name="Authorize", exact=True).click()
    page.locator("#auth-bearer-value").fill(keyed_server.key)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Close").first.click()
    page.get_by_role("link", name="Console").click()
    expect(page.get_by_label("API key")).to_have_value(keyed_server.key)

    page.get_by_role("link", name="API reference").click()
    assert execute(page, "scoreTweet").status == 200
