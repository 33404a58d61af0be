"""A score file of any format, as the line that will be sung."""

from studio.files import StrPath, extension
from studio.score.model import Score
from studio.score.project import PROJECT_EXTENSION, open_project

SCORE_FORMATS = (PROJECT_EXTENSION,)


def read_score(
    path: StrPath, part: int | str | None = None, verse: int | None = None, encoding: str | None = None
) -> Score:
    extension(path, SCORE_FORMATS, "a score")
    return open_project(path).scores[0]
