"""The dashboard on the sample data: as a test client, as a real server, and in a real browser."""

import os
import re
import shutil
from contextlib import ExitStack
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from flask.testing import FlaskClient

from analytics.service.service import Service
from analytics.users import accounts
from dashboards.app import create_app
from dashboards.server import listen, serving
from dashboards.settings import Settings
from dashboards.work import progress
from ingest.config.casino_file import read_casino_file
from ingest.logs.formats.sources import sources_in

PASSWORD = "a long enough password"


class Form(dict):
    """A page's form, with the fields that a browser would send."""

    def __init__(self, client, action):
        self.client, self.action = client, action

    def send(self, changes=None, follow=True, **more):
        """None leaves a field out, as unticking a box does."""
        data = {name: value for name, value in (self | (changes or {}) | more).items() if value is not None}
        return self.client.post(self.action, data=data, follow_redirects=follow)


class Forms(HTMLParser):
    def __init__(self, client, response):
        super().__init__()
        self.client, self.path, self.found, self.open = client, response.request.path, [], None
        self.feed(re.sub("<template>.*?</template>", "", response.text, flags=re.DOTALL))

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.found.append(Form(self.client, given.get("action") or self.path))
        elif tag in ("select", "textarea"):
            self.open = tag, given["name"]
            self.found[-1][given["name"]] = "" if tag == "textarea" else None
        elif tag == "option" and self.open and ("selected" in given or self.found[-1][self.open[1]] is None):
            self.found[-1][self.open[1]] = given["value"]
        elif tag == "input" and "name" in given and "disabled" not in given:
            unticked = given.get("type") in ("checkbox", "radio") and "checked" not in given
            if not unticked and given.get("type") != "file":
                self.found[-1][given["name"]] = given.get("value", "")

    def handle_data(self, text):
        if self.open and self.open[0] == "textarea":
            self.found[-1][self.open[1]] += text

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self.open = None


class Client(FlaskClient):
    def form(self, page, key=None):
        """The form that `ui.csrf(key)` begins, or the last, on a response or at an address."""
        response = self.get(page, follow_redirects=True) if isinstance(page, str) else page
        return [form for form in Forms(self, response).found if key in (None, form.get("_form"))][-1]

    def submit(self, url, data=None, **more):
        """Post a form as a browser would, with its CSRF token."""
        return self.post(url, data={"csrf_token": self.csrf_token(), **(data or {})}, **more)

    def csrf_token(self):
        page = self.get("/imports", follow_redirects=True).text
        return re.search(r'name="csrf_token" value="([^"]+)"', page)[1]

    def log_in(self, name, password=PASSWORD, **more):
        return self.submit("/login", {"name": name, "password": password}, **more)


@pytest.fixture(autouse=True)
def quick_hashing(monkeypatch):
    monkeypatch.setattr(accounts, "HASHING", "scrypt:256:8:1")


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    """A page waits for its job, however busy the machine is."""
    monkeypatch.setattr(progress, "PATIENCE", 120)


@pytest.fixture(scope="session")
def app_on():
    """app_on(casino, **settings) makes the app."""

    def make(casino, **settings):
        app = create_app(casino, Settings(port=0, **settings))
        app.testing, app.test_client_class = True, Client
        return app

    return make


@pytest.fixture
def app(app_on, demo):
    return app_on(demo)


@pytest.fixture
def client(app):
    return app.test_client()


@pytest.fixture
def user():
    """user(app, "reviewer") adds a user named after the role, and gives a client that is logged in."""

    def add(app, role, name=None):
        accounts.add_user(app.extensions["casino"], name or role, role, PASSWORD, "test")
        client = app.test_client()
        assert client.log_in(name or role).status_code == 303
        return client

    return add


@pytest.fixture
def serve():
    """serve(app) starts a real server, and gives its address. Ask for it after the casino, so that it stops first."""
    with ExitStack() as stack:
        yield lambda app: stack.enter_context(serving(app, listen(app.extensions["settings"])))


@pytest.fixture
def served(app, serve):
    return serve(app)


@pytest.fixture(scope="package")
def browser():
    from playwright.sync_api import Error, sync_playwright

    names = (os.environ.get("PITWATCH_BROWSER", "chromium"), "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=next(filter(None, map(shutil.which, names)), None))
        except Error as error:
            give_up = pytest.fail if os.environ.get("PITWATCH_REQUIRE_BROWSER") else pytest.skip
            give_up(f"no Chromium: install it, or name one in PITWATCH_BROWSER ({error.message.splitlines()[0]})")
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """The test fails on a console error or a request to another host. `page.problems` lists them so far."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    page = context.new_page()
    page.problems = problems = []

    def watch(request):
        if request.url.startswith(("http", "ws")) and urlsplit(request.url).hostname != "127.0.0.1":
            problems.append(f"request to {request.url}")

    page.on("request", watch)
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    yield page
    context.close()
    assert not problems


@pytest.fixture(scope="session")
def odd_db(tmp_path_factory):
    """The logs in odd_floor/. Copy it; never open it."""
    folder, path = Path(__file__).parent / "odd_floor", tmp_path_factory.mktemp("odd") / "odd.duckdb"
    with Service(path, create=True) as casino:
        sources = [source for name in ("hands.csv", "events.jsonl") for source in sources_in(folder / name, name)]
        casino.ingest(sources, config=read_casino_file(folder / "casino.toml"))
    return path


@pytest.fixture(scope="package")
def odd(odd_db, tmp_path_factory):
    """Shared, so only for reading."""
    with Service(shutil.copy(odd_db, tmp_path_factory.mktemp("shared"))) as casino:
        yield casino


@pytest.fixture
def own_odd(odd_db, tmp_path):
    """For a test that changes it."""
    with Service(shutil.copy(odd_db, tmp_path)) as casino:
        yield casino


@pytest.fixture(scope="package")
def analyst(app_on, odd):
    """A client on the shared odd floor."""
    return app_on(odd).test_client()


@pytest.fixture
def id_of(odd):
    """The odd floor's rounds all have different numbers."""
    sql = "SELECT printf('%016x', round_id) FROM round_versions WHERE round = ?"
    return lambda number: odd.store.value(sql, [str(number)])
