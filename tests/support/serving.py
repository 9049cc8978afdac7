"""Running one of our loopback servers for the length of a test."""

import threading
from contextlib import contextmanager


@contextmanager
def running(server):
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server.url
    finally:
        server.stop()
        thread.join()
