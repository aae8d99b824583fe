"""The manual's examples run, its links lead somewhere, and it names everything that is offered."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pitwatch
from pitwatch.cli import cli as commands

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)


def named_in(text):
    return set(re.findall(r"`(\w+)[`(]", text))


@pytest.fixture
def checkout(tmp_path, sample):
    shutil.copytree(sample, tmp_path / "sample_data")
    return tmp_path


def test_the_readmes_commands_run(checkout, cli):
    lines = [shlex.split(line, comments=True) for block in blocks(README, "sh") for line in block.splitlines()]
    examples = [words[1:] for words in lines if words[0] == "pitwatch" and words[1] != "serve"]
    assert len(examples) > 5
    for words in examples:
        done = cli(*words)
        assert done.returncode == (1 if words[0] == "audit" else 0), (words, done.stderr)
        assert done.stdout


def test_the_readmes_row_gives_the_finding_that_it_quotes(tmp_path):
    (tmp_path / "row.csv").write_text(blocks(README, "csv")[0])
    [message] = pitwatch.audit(tmp_path / "row.csv").findings["message"]
    assert f"> {message}\n" in README.read_text("utf-8")


@pytest.mark.parametrize("page", [README, ROOT / "docs/python.md"], ids=lambda page: page.name)
def test_python_examples_run(checkout, page):
    [example] = blocks(page, "python")
    done = subprocess.run([sys.executable, "-c", example], cwd=checkout, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "") and "overpaid" in done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings], path


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in README.read_text("utf-8")] == []


def test_every_command_and_function_is_in_the_manual():
    assert set(commands.list_commands(None)) <= named_in((ROOT / "docs/commands.md").read_text("utf-8"))
    functions = {name for name in pitwatch.__all__ if callable(getattr(pitwatch, name))} - {"PitwatchError"}
    assert functions <= named_in((ROOT / "docs/python.md").read_text("utf-8"))


@pytest.mark.parametrize("view", ["rounds", "hands", "findings"])
def test_every_column_of_the_views_is_in_the_manual(casino, view):
    section = (ROOT / "docs/database.md").read_text("utf-8").split(f"### `{view}`")[1].split("\n#")[0]
    documented = named_in(" ".join(line.split("|")[1] for line in section.splitlines() if line.startswith("|")))
    assert documented == set(casino.store.arrow(f"FROM {view} LIMIT 0").column_names)
