"""Previews of a text file in the usual encodings, from which a user can choose."""

import re
from contextlib import suppress

ENCODINGS = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "mac-roman": "Mac Western",
    "utf-16-le": "UTF-16",
}
PREVIEW_LENGTH = 40  # characters


def preview_encodings(content: bytes) -> dict[str, str]:
    """Return a menu label for each encoding that can decode the first line that is not ASCII.

    That line is usually the header. The label shows the language and the decoded text.
    """
    found = re.search(rb"[^\x01-\x7f]", content)
    offset = found.start() if found else 0
    line_start = max(content.rfind(b"\n", 0, offset), content.rfind(b"\r", 0, offset)) + 1
    start = max(line_start, offset - PREVIEW_LENGTH // 2)
    line, *_ = re.split(rb"[\r\n]", content[start : start + 100_000], maxsplit=1)
    labels = {}
    for encoding, language in ENCODINGS.items():
        if (b"\0" in line) == encoding.startswith("utf-16"):
            with suppress(UnicodeDecodeError):
                labels[encoding] = f"{language}: {line.decode(encoding)[:PREVIEW_LENGTH]}"
    return labels
