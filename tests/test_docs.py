import re
from pathlib import Path

import pytest

import pedspec
from tools import keys_page

PROJECT = Path(__file__).parents[1]
PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted(PROJECT.glob("docs/**/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(PROJECT).as_posix())
SPEC_KEYS = ("pedspec", "splits", "population", "every_scenario", "benchmark")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_page_of_keys_is_current():
    assert keys_page.PAGE.read_text("utf-8") == keys_page.page(), "run python tools/keys_page.py"


@each_page
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    readme = (PROJECT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[2:] if f"({page.relative_to(PROJECT).as_posix()}" not in readme] == []


@each_page
def test_every_spec_validates(page, tmp_path):
    (tmp_path / "base.yaml").write_text("pedspec: 1\nsplits: {train: {frames: 10}}\n")
    for block in re.findall(r"```yaml\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
        if (first := block.partition(":")[0]) in SPEC_KEYS:
            (tmp_path / "spec.yaml").write_text(
                block if first in ("pedspec", "benchmark") else f"extends: base.yaml\n{block}"
            )
            assert pedspec.validate(tmp_path / "spec.yaml") == ()
