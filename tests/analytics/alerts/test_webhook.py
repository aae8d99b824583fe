"""Deliveries to a server that each test starts on loopback."""

import hashlib
import hmac
import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import pitwatch
from analytics.alerts import webhook
from analytics.alerts.webhook import deliver, deliveries

SMALL = {"cards": "K 8", "net": 0}
LARGE = SMALL | {"bet": 1000}
LOG = "table,round,time,seat,bet,cards,actions,dealer_cards,net\nT1,1,2026-03-16T10:00,1,1000,K 8,stand,T 9,0\n"
SILENCE = None


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.posts.append((self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        status = self.server.answers.pop(0) if self.server.answers else 204
        if status is SILENCE:
            self.server.over.wait()
            return
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook(monkeypatch):
    monkeypatch.setattr(webhook, "QUICK_RETRIES", (0, 0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.posts, server.answers, server.over = [], [], threading.Event()
        server.config = f'[alerts.webhook]\nurl = "http://127.0.0.1:{server.server_port}/pit"\n'
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


def heard(hook):
    return [(body["event"], body["alert"]["amount"]) for body in (json.loads(post) for _, post in hook.posts)]


def test_news_at_or_above_the_severity_is_announced_once(casino, deal, hook):
    deal(LARGE, SMALL | {"dealer": "D2"}, config=hook.config)
    assert not hook.posts
    assert (deliver(casino), deliver(casino)) == (1, 0)
    deal(SMALL, LARGE | {"dealer": "D2"})
    deliver(casino)
    assert heard(hook) == [("raised", "1000.00"), ("escalated", "1010.00")]


def test_a_post_is_signed(casino, deal, hook, monkeypatch):
    deal(SMALL, config=hook.config + 'severity = "low"\nsecret_env = "PIT_HOOK_KEY"')
    assert deliveries(casino, again=True)[0]["error"] == "PIT_HOOK_KEY is not set"
    monkeypatch.setenv("PIT_HOOK_KEY", "a key")
    deliver(casino, again=True)
    [(headers, body)] = hook.posts
    assert headers["X-Pitwatch-Signature"] == "sha256=" + hmac.new(b"a key", body, hashlib.sha256).hexdigest()


def test_a_failed_delivery_is_retried_at_once_and_then_later(casino, deal, hook, monkeypatch):
    hook.answers += [500, 302, 503, 500]
    deal(LARGE, config=hook.config)
    assert (deliver(casino), deliver(casino), len(hook.posts)) == (0, 0, 3)
    [waiting] = deliveries(casino)
    assert (waiting["status"], waiting["error"]) == ("waiting", "the server answered 503")

    monkeypatch.setattr(webhook, "now", lambda: waiting["due_at"] + timedelta(seconds=1))
    assert deliver(casino) == 1
    assert [headers["X-Pitwatch-Delivery"] for headers, _ in hook.posts] == [waiting["delivery"]] * 5


def test_a_delivery_that_was_given_up_can_be_sent_again(casino, deal, hook):
    hook.answers += [500, 500]
    deal(LARGE, config=hook.config + "attempts = 2")
    deliver(casino)
    assert deliveries(casino)[0]["status"] == "failed"
    assert deliveries(casino, again=True)[0]["status"] == "delivered"


@pytest.mark.parametrize("answers", [[], [SILENCE], [500] * 3], ids=["well", "silent", "broken"])
def test_an_import_is_kept_however_the_receiver_answers(hook, tmp_path, answers):
    hook.answers += answers
    (tmp_path / "log.csv").write_text(LOG)
    (tmp_path / "casino.toml").write_text(hook.config + ("timeout = 0.3" if SILENCE in answers else ""))
    pitwatch.ingest(tmp_path / "log.csv", tmp_path / "pit.duckdb", tmp_path / "casino.toml")
    assert list(pitwatch.alerts(tmp_path / "pit.duckdb")["amount"]) == [1000]
    assert heard(hook) == [("raised", "1000.00")] * max(len(answers), 1)
