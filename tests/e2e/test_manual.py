"""The README in its two languages, and the manual's links."""

import re

import pytest
from conftest import ROOT

BLOCK = re.compile(r"^```\w*\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/*.md")])


def commands(text):
    """The lines of its code blocks without their comments, and then its inline code."""
    lines = [re.sub(r"(^|\s+)# .*", "", line) for block in BLOCK.findall(text) for line in block.splitlines()]
    return lines + sorted(re.findall(r"`([^`\n]+)`", BLOCK.sub("", text)))


def links(text):
    return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", BLOCK.sub("", text)))


def test_both_readmes_give_the_same_commands_figures_and_pages():
    english, chinese = ((ROOT / name).read_text() for name in ("README.md", "README.zh-CN.md"))
    assert "make demo" in commands(english)
    assert commands(chinese) == commands(english)
    assert [link.replace(".zh-CN", "") for link in links(chinese)] == [
        link.replace(".zh-CN", "") for link in links(english)
    ]
    assert sorted(re.findall(r"\d+(?:\.\d+)?", chinese)) == sorted(re.findall(r"\d+(?:\.\d+)?", english))


@pytest.mark.parametrize("name", ["tutorial", "checks", "wrong-results"])
def test_a_translation_gives_the_same_commands(name):
    english, chinese = ((ROOT / f"docs/{name}{language}.md").read_text() for language in ("", ".zh-CN"))
    assert commands(chinese) == commands(english)


def test_the_tutorial_does_what_it_says(ascsim):
    steps = [ascsim.shell(block) for block in BLOCK.findall((ROOT / "docs/tutorial.md").read_text())]
    said = ["PASS", "[pipe-race]", "Exp was the first to make an infinity", "us predicted", "patching file"]
    for step, expected in zip(steps, said, strict=True):
        assert expected in step.stdout + step.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for link in links(page.read_text()):
        if link.startswith("https://"):
            continue
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], link
