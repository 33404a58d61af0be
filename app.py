"""Open the studio: python app.py"""

import sys

from studio import InputError
from studio.server import launch

if __name__ == "__main__":
    try:
        launch()
    except InputError as error:
        sys.exit(str(error))
