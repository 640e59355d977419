from dataclasses import replace

from jstc_tui.domain.case import Case, Let, Lit


def test_no_test_is_saved_that_names_the_projects_folder(team):
    sound = team.test("tip", 30)
    statements = (Let("folder", Lit(str(team.project / "data"))), *sound.case.statements)
    tied = replace(sound, id="tied", title="is tied", case=Case(statements, sound.case.checks))
    assert team.suite.failures([sound, tied]) == {"tied": "it names a folder of this machine"}
