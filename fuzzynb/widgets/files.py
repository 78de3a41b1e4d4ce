"""File transfer between the browser and the kernel."""

from collections.abc import Callable
from typing import Any

import traitlets

from fuzzynb.widgets.assets import ScriptWidget, read_assets


class Files(ScriptWidget):
    """An upload button that can also send a download to the browser.

    ipywidgets' own FileUpload sends a file as one message, and Jupyter drops the connection above
    10 MB. This one sends chunks in both directions, so that the server never holds a whole file.
    It rejects a file above `max_bytes` before reading it.
    """

    _esm = read_assets("connection.js", "files.js")

    chunk_size = traitlets.Int(4_000_000).tag(sync=True)
    label = traitlets.Unicode("Upload a table").tag(sync=True)
    accept = traitlets.Unicode(".csv,.tsv,.txt,.tab,.dat,.xlsx,.xlsm,.xls,.ods").tag(sync=True)
    max_bytes = traitlets.Int().tag(sync=True)

    def __init__(
        self, max_bytes: int, on_upload: Callable[[str, bytes], None], **traits: str
    ) -> None:
        super().__init__(max_bytes=max_bytes, **traits)
        self._on_upload = on_upload
        self._incoming = bytearray()
        self._outgoing = "", b""
        self.on_msg(lambda _, message, buffers: self._handle_message(message, buffers))

    def _handle_message(self, message: dict[str, Any], buffers: list[memoryview]) -> None:
        if "saved" in message:
            self._send_chunk(message["saved"])
            return
        self._incoming[message["start"] :] = b"".join(buffers)
        if len(self._incoming) < message["size"]:
            self.send({"next": len(self._incoming)})
            return
        content = bytes(self._incoming)
        self._incoming = bytearray()
        self._on_upload(message["name"], content)
        self.send({"done": True})

    def send_download(self, name: str, content: bytes) -> None:
        self._outgoing = name, content
        self._send_chunk(0)

    def _send_chunk(self, start: int) -> None:
        name, content = self._outgoing
        if start + self.chunk_size >= len(content):
            self._outgoing = "", b""
        if name:
            message = {"download": name, "start": start, "size": len(content)}
            self.send(message, [content[start : start + self.chunk_size]])
