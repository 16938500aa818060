"""Serve the stand-in: `uv run python -m tests.standin --port 8123`."""

import argparse
from contextlib import suppress

from tests.standin.server import Server

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--port", type=int, default=8123)
server = Server(parser.parse_args().port)
print(f"Use --model openai:stand-in --base-url {server.url}", flush=True)
with suppress(KeyboardInterrupt):
    server.serve_forever()
