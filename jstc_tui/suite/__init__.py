"""The tests on disk, which are the team's whoever wrote them: load, reconcile, confirm and write, for all languages.

Nothing here regenerates a file. New tests are added to it, and a test leaves it only with its source or at the
user's word. Every method reads the files again, since a colleague, an editor or another run may have changed them.

`confirming` decides which new tests pass, `working_copy` which file they join, and `moves` where saved ones go with
their code. A language's suite (domain/suite.py) only parses, prints and runs.
"""

from jstc_tui.suite.linking import Known
from jstc_tui.suite.project import Plan, ProjectSuite, Update

__all__ = ["Known", "Plan", "ProjectSuite", "Update"]
