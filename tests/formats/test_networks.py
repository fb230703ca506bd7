import json
import zipfile

import pytest

from tamiz.formats import read_rows

POST = "app.bsky.feed.post"
PUBLIC = "https://www.w3.org/ns/activitystreams#Public"


def brief(rows):
    return [(row.id, row.author, row.error.code if row.error else row.text) for row in rows]


def lines(*records):
    return "\n".join(map(json.dumps, records))


def test_mastodon_statuses(read):
    mention = (
        '<span class="h-card"><a href="https://social.example/@eva">@<span>eva</span></a></span>'
    )
    own = {"id": "1", "account": {"id": "5"}, "reblog": None, "spoiler_text": ""}
    statuses = [
        own | {"content": f"<p>{mention} you&#39;re<br />1 &lt; 2</p><p>fin</p>"},
        own | {"content": "", "reblog": {"content": "<p>ajeno</p>", "account": {"id": "6"}}},
        own | {"content": "<p>dentro</p>", "spoiler_text": "aviso"},
    ]
    assert brief(read("a.json", json.dumps(statuses))) == [
        ("1", "5", "@eva you're\n1 < 2\nfin"),
        ("1", "5", "RT @user: ajeno"),
        ("1", "5", "aviso\ndentro"),
    ]


def test_a_mastodon_archive_gives_only_its_public_posts(tmp_path):
    post = {"type": "Create", "actor": "ana", "to": [PUBLIC]}
    items = [
        post | {"object": {"id": "1", "content": "<p>uno</p>"}},
        post | {"type": "Announce", "object": "https://social.example/2"},
        post | {"to": ["eva"], "object": {"id": "3", "content": "<p>privado</p>"}},
        post | {"object": {"id": "4"}},
    ]
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("outbox.json", json.dumps({"id": "outbox.json", "orderedItems": items}))
        archive.writestr("actor.json", json.dumps({"id": "ana"}))
        archive.writestr("likes.json", json.dumps({"orderedItems": ["https://social.example/9"]}))
    rows = read_rows([tmp_path / "a.zip"])
    assert brief(rows) == [("1", "ana", "uno"), ("4", "ana", "invalid_text")]


def test_bluesky(read):
    uri = f"at://did:plc:a/{POST}/r1"
    post = {"uri": uri, "author": {"did": "did:plc:a"}, "record": {"$type": POST, "text": "uno"}}
    pages = [
        {"feed": [{"post": post, "reply": {"parent": post}}], "cursor": "x"},
        {"feed": [{"post": post, "reason": {"by": {"did": "did:plc:b"}}}]},
        {"feed": []},
        {"posts": [post]},
        {"records": [{"uri": uri, "cid": "c", "value": post["record"]}]},
    ]
    own = (uri, "did:plc:a", "uno")
    assert brief(read("a.jsonl", lines(*pages))) == [
        own,
        (uri, "did:plc:b", "RT @user: uno"),
        own,
        own,
    ]


def test_jetstream_is_mostly_other_events(read):
    event = {"did": "did:plc:a", "time_us": 1, "kind": "commit"}
    commit = {"operation": "create", "collection": POST, "rkey": "r1", "record": {"text": "uno"}}
    events = [
        *[event | {"commit": commit | {"collection": "app.bsky.feed.like", "record": {}}}] * 300,
        event | {"commit": {"operation": "delete", "collection": POST}},
        event | {"kind": "identity", "identity": {}},
        event | {"commit": commit},
    ]
    assert brief(read("a.jsonl", lines(*events))) == [
        (f"at://did:plc:a/{POST}/r1", "did:plc:a", "uno")
    ]


@pytest.mark.parametrize(
    "content",
    ["post,reason\nuno,spam", "did,time_us,text\n1,2,uno", "type,action,text\nservice,a,uno"],
)
def test_a_table_with_a_networks_names_is_read_as_any_other(read, content):
    assert [row.text for row in read("a.csv", content)] == ["uno"]


def test_telegram(read):
    message = {"id": 1, "type": "message", "from_id": "user1"}
    messages = [
        message | {"text": ["mira ", {"type": "bold", "text": "esto"}]},
        {"id": 2, "type": "service", "action": "pin_message", "text": ""},
        message | {"text": "ajeno", "forwarded_from": "Canal"},
    ]
    rows = read("a.json", json.dumps({"id": 9, "messages": messages}), records="messages")
    assert brief(rows) == [(1, "user1", "mira esto"), (1, "user1", "RT @user: ajeno")]


@pytest.mark.parametrize("absent", ["[deleted]", "[removed]", "NA", "nan"])
def test_a_deleted_account_is_no_author(read, absent):
    [row] = read("a.jsonl", lines({"id": "c1", "author": absent, "body": "uno"}))
    assert (row.text, row.author, row.timeline) == ("uno", None, None)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize(
    ("stamp", "media"),
    [
        ("2/1/27, 10:00 - ", "<Multimedia omitido>"),
        ("02/01/2027 9:05\u202fp.\xa0m. - ", "<Media omitted>"),
        ("\u200e[2/1/27, 10:00:59 AM] ", "\u200eimagen omitida"),
        ("2/1/27,\xa010:00\xa0-\xa0", "<Media omitted>"),
        ("2027-01-02, 22.00 - ", "<Media omitted>"),
    ],
)
def test_a_whatsapp_chat_is_read_by_sender(read, stamp, media):
    messages = ["Ana creó el grupo", "Ana: uno: dos\n\ntres", f"Ana: {media}", "+52 55 0000: fin"]
    rows = read("chat.txt", "".join(f"{stamp}{message} \r\n" for message in messages))
    assert [(row.line, row.author, row.text) for row in rows] == [
        (2, "Ana", "uno: dos\n\ntres"),
        (6, "+52 55 0000", "fin"),
    ]
