"""Text that goes into Markdown."""

import re


def markdown_text(text: object) -> str:
    """Escape `text` so that Markdown shows it as it is, on one line."""
    return re.sub(r"[\\`*_{}\[\]<>#|$&~!]", r"\\\g<0>", " ".join(str(text).split()))
