"""Print the figures as a Markdown table. Each part is also reported on standard error as it ends."""

import argparse
import sys
from pathlib import Path

from bench.running import SUITES, report

parser = argparse.ArgumentParser("python -m bench", description=__doc__)
commands = parser.add_subparsers(dest="suite", required=True)
for name, suite in SUITES.items():
    command = commands.add_parser(name)
    command.add_argument("parts", nargs="*", default=list(suite.parts), help=", ".join(suite.parts))
    if name == "speed":
        command.add_argument("--minutes", type=float, default=3, help="of the load test (default: 3)")
    elif name != "gpu":
        command.add_argument("--data", type=Path, help="holds speech/, singing/, emotion/, text/ and scores/")
options = vars(parser.parse_args())
suite, parts = SUITES[options.pop("suite")], options.pop("parts")
if unknown := set(parts) - set(suite.parts):
    parser.error(f"there is no part called {min(unknown)}: choose from {', '.join(suite.parts)}")
if options.get("data") and not options["data"].is_dir():
    parser.error(f"there is no folder {options['data']}")
if not options.get("data") and (needy := [part for part in parts if part not in suite.without_data]):
    parser.error(f"--data is needed for {', '.join(needy)}")
if failed := report(suite, [part for part in suite.parts if part in parts], options):
    sys.exit(f"Failed: {', '.join(failed)}")
