"""Print every figure as Markdown: python -m bench [PARTS] [--data FOLDER]"""

import argparse
import importlib
from pathlib import Path

PARTS = ["speed", "page", "quality", "voices", "resynthesis", "timing", "languages", "singing", "nuance"]
NEED_DATA = ("resynthesis", "singing", "nuance")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", default=PARTS, help=", ".join(PARTS))
parser.add_argument("--data", type=Path, help="the folder that holds speech/ and scores/")
arguments = parser.parse_args()
if unknown := set(arguments.parts) - set(PARTS):
    parser.error(f"there is no part called {min(unknown)}")

for part in arguments.parts:
    run = importlib.import_module(f"bench.{part}").run
    if part not in NEED_DATA:
        run()
    elif arguments.data:
        run(arguments.data)
    else:
        print(f"\nLeft out, since it needs --data: {part}")
