"""From the bytes a student sent to the text that is compiled and shown."""

import charset_normalizer

MAX_BYTES = 256 * 1024
TOO_LARGE = f"The file is over the limit of {MAX_BYTES // 1024} KiB. Send only the CUDA source, without data."
# In the East Asian ones a character can end in the byte of a backslash, which would swallow the next line.
_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp932", "cp950", "cp1252"]
_DOCUMENTS = {
    b"PK\x03\x04": "a zip archive or a Word document",
    b"%PDF-": "a PDF",
    b"\xd0\xcf\x11\xe0": "a Word document",
    b"{\\rtf": "a rich-text document",
    b"\x7fELF": "a compiled program",
}


class UnreadableSource(Exception):
    """The file is not source code. The message tells the student what to send."""


def decode(data: bytes) -> str:
    """The text, with line ends as `\\n` so that its lines are the ones the student's editor shows."""
    if len(data) > MAX_BYTES:
        raise UnreadableSource(TOO_LARGE)
    for magic, kind in _DOCUMENTS.items():
        if data.startswith(magic):
            raise UnreadableSource(f"The file is {kind}. Send the .cu source file itself, as plain text.")
    # Source code is too unlike prose for the library's default idea of noise.
    readings = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=10, preemptive_behaviour=False)
    # They come best first. But text is not valid UTF-8 by chance, however its few accents are ranked.
    match = max(readings, key=lambda reading: "utf_8" in reading.could_be_from_charset, default=None)
    if match is None or "\0" in (text := str(match)):
        raise UnreadableSource("The file is binary, not text. Send the .cu source file.")
    if not text.strip():
        raise UnreadableSource("The file is empty. Check that you saved it before sending.")
    if text.lstrip().startswith("{") and '"nbformat"' in text:
        raise UnreadableSource("The file is a Jupyter notebook. Paste the kernel's cell, or send it as a .cu file.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
