"""The hook of one `wb run`. The run's own process knows what to say, so this only passes the event on to it."""

# `socket` and `http.client` would take longer to import than all the rest takes to do.
import _socket
import os

from workbench.base.home import RELAY

PATIENCE = 8


def relay(folder: str, payload: bytes) -> None:
    """The file RELAY in `folder` has the port and the path at which the run listens."""
    with open(os.path.join(folder, RELAY), encoding="utf-8") as file:
        port, path = file.read().split()
    head = [f"POST {path} HTTP/1.0", f"Host: 127.0.0.1:{port}", f"Origin: http://127.0.0.1:{port}"]
    connection = _socket.socket()
    connection.settimeout(PATIENCE)
    connection.connect(("127.0.0.1", int(port)))
    connection.sendall("\r\n".join([*head, f"Content-Length: {len(payload)}", "", ""]).encode() + payload)
    status, _, reply = b"".join(iter(lambda: connection.recv(65536), b"")).partition(b"\r\n\r\n")
    if status.split()[1:2] == [b"200"]:
        with open(1, "wb", closefd=False) as stdout:
            stdout.write(reply)
