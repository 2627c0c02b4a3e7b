"""Read the examples in the pages under docs/."""

import re

from tests.support.running import ROOT


def examples(page, language, section=""):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    if section:
        text = text.split(f"\n## {section}\n")[1].split("\n## ")[0]
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
