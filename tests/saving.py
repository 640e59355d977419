"""The tests on disk without a session, for tests that bring their own cases."""

from jstc_tui.domain.language import never
from jstc_tui.domain.outcome import Goals
from jstc_tui.suite import Known, ProjectSuite, Update


class Saving(ProjectSuite):
    """Its methods take a list of tests, and are never stopped."""

    @classmethod
    def of(cls, language, index, project):
        return cls(project, index, language.runner.goals, language.suites(index))

    @classmethod
    def around(cls, suite, project):
        return cls(project, suite.index, Goals(), [(suite, 0)])

    def verdict(self, tests, seconds=120, stop=never):
        return self.confirm(Update(Known(), tests), seconds, stop)

    def failures(self, tests):
        verdict = self.verdict(tests)
        assert verdict.unconfirmed == {}
        return verdict.failures

    def planned(self, tests):
        return self.plan(Update(Known(), tests), never)

    def changes(self, tests):
        return self.planned(tests).shown

    def save(self, tests, revised=()):
        return self.write(Update(Known(), tests, set(revised)), never)

    def own(self):
        return self.baseline(never)

    def on_disk(self):
        return self.survey(Known(), never)[0]
