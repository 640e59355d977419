"""Express and React: finding their entry points, driving them in the worker, and the tests that are saved."""

import json
import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from jstc_tui.domain.case import Case, Export, Fixture, Func, Let, Lit, Ref
from jstc_tui.domain.language import never
from jstc_tui.domain.suite import Conditions
from jstc_tui.domain.tests import Test
from jstc_tui.languages.javascript import JavaScript
from jstc_tui.languages.javascript.suite.conventions import Conventions
from jstc_tui.languages.javascript.suite.layout import Style
from jstc_tui.languages.javascript.suite.script import Script
from jstc_tui.languages.javascript.suite.staging import relocated
from tests.javascript.suite_samples import NODE_MODULES, case, check
from tests.oracle.test_drivers import act, reply, seen
from tests.support import assertions, jstc, saved_files, write_project

EXPRESS = {
    "app.js": """\
const express = require('express');
const app = express();
const admin = express();
admin.get('/ping', (req, res) => res.redirect(`/admin/${req.query.to}`));
admin.post('/notes', express.urlencoded(), (req, res) => res.send(req.body.text));
for (const [path, routes] of [['/orders', require('./orders')], ['/admin', admin]]) app.use(`/v1${path}`, routes);
app.use((req, res) => res.status(404).send('nothing here'));
app.use(function failed(error, req, res, next) { res.status(500).json({ error: 'sorry' }); });
module.exports = app;
""",
    "orders.js": """\
const caught = (handler) => (req, res, next) => Promise.resolve(handler(req, res)).catch(next);
function signedIn(req, res, next) { return req.get('x-user') ? next() : res.sendStatus(401); }
async function rename(req, res) { res.json({ id: Number(req.params.id), name: req.body.name.trim() }); }
module.exports = require('express').Router().use(require('express').json(), signedIn).put('/:id', caught(rename));
""",
    "unused.js": "exports.router = require('express').Router().get('/', (req, res) => res.json([req.cookies?.seen]));",
}
COUNTER = """\
/** @jsxRuntime automatic */
import { memo, useState } from 'react';
export function useCount(start) {
  const [count, setCount] = useState(start);
  return { count, add: () => setCount(count + 1) };
}
export const Counter = memo(function Counter({ label, onFull }) {
  const { count, add } = useCount(0);
  const button = <button disabled={count > 0} onClick={() => [add(), onFull(1)]}>Add</button>;
  return <p><b>{label}</b>{button}{count > 0 && <i>Full</i>}</p>;
});
"""
RENAME = act("PUT /v1/orders/:id", 17, headers={"x-user": "ada"}, body={"name": " Mug "})


def opened(host_for, folder, files, packages):
    project = write_project(folder / "project", files)
    for name in packages:
        (project / "node_modules" / name).parent.mkdir(parents=True, exist_ok=True)
        (project / "node_modules" / name).symlink_to(NODE_MODULES / name)
    with closing(JavaScript(host_for(project))) as language:
        index = language.analyser.index()
        language.runner.prepare(index)
        yield language, index


@pytest.fixture(scope="module")
def express(host_for, tmp_path_factory):
    yield from opened(host_for, tmp_path_factory.mktemp("express"), EXPRESS, ["express"])


@pytest.fixture(scope="module")
def react(host_for, tmp_path_factory):
    folder = tmp_path_factory.mktemp("react")
    (folder / "node_modules").symlink_to(NODE_MODULES)
    manifest = {"type": "module", "scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "*"}}
    files = {"package.json": json.dumps(manifest), "Counter.jsx": COUNTER}
    files["vitest.config.js"] = "export default { test: { environment: 'jsdom' } };"
    yield from opened(host_for, folder, files, ["vitest"])


def driver(index, shown):
    (entry,) = (one.entry for one in index.public if one.shown == shown)
    return Let("v0", Fixture(entry.driver, (Lit(entry.framework), entry.target, *map(Lit, entry.texts))))


def saved_and_run(language, index, cases):
    """The text of each file, once the project's runner has passed every test in it."""
    ((suite, _),) = language.suites(index)
    ids = {one.shown: one.id for one in index.public}
    tests = [Test(str(at), ids[shown], f"works {at}", one, "search") for at, (shown, one) in enumerate(cases)]
    places = {next(suite.places(group)): group for group in suite.groups(tests)}
    files = {path: suite.draft(group, path, set(), False).text for path, group in places.items()}
    trial = suite.run(files | suite.companions(files), Conditions(), never)
    assert len(trial.passed) == len(tests), trial
    return {path.name: text for path, text in files.items()}


def test_routes_are_found_under_their_whole_paths_and_middleware_is_reached_through_them(express):
    routes = {one.shown: one for one in express[1].public}
    assert routes.keys() == {
        "GET /v1/admin/ping",
        "POST /v1/admin/notes",
        "PUT /v1/orders/:id",
        "GET /no-such-page",
        "GET /",
    }
    rename = routes["PUT /v1/orders/:id"]
    assert (rename.name, rename.entry.target) == ("rename", Export("app.js"))
    assert rename.entry.through == ("orders.js:signedIn", "app.js:failed")
    assert [param.name for param in routes["POST /v1/admin/notes"].params] == ["form"]
    wanted = {param.name: {clue.path for clue in param.clues} - {()} for param in rename.params}
    assert wanted == {"id": set(), "headers": {("x-user",)}, "body": {("name",)}}


def test_a_reply_has_a_status_and_a_body_and_an_accident_is_not_taken_for_a_500(express):
    language, index = express
    client = driver(index, "PUT /v1/orders/:id")
    assert assertions(language.runner.observe(case(client, RENAME))) == tuple(
        reply(200, body={"id": 17, "name": "Mug"})
    )
    refused, broken = language.runner.probe(
        [
            case(client, act("PUT /v1/orders/:id", 17, **named))
            for named in ({}, {"headers": {"x-user": "a"}, "body": {}})
        ]
    )
    assert refused.results[-1].status == 401 and refused.results[-1].is_refusal
    assert broken.status == "accident" and "trim" in broken.error


def test_without_supertest_saved_requests_use_a_server_on_the_loopback(express):
    language, index = express
    client = driver(index, "PUT /v1/orders/:id")
    again = replace(RENAME, args=(Ref("v2", ("body", "id")), *RENAME.args[1:]))
    ping = act("GET /v1/admin/ping", query={"to": "users"})
    note = act("POST /v1/admin/notes", form={"text": "a & b"})
    assert assertions(language.runner.observe(case(client, note))) == tuple(reply(200, text="a & b"))
    twice = case(client, replace(RENAME, name="v2"), again, *reply(200, body={"id": 17, "name": "Mug"}))
    files = saved_and_run(language, index, [
        ("PUT /v1/orders/:id", twice),
        ("GET /v1/admin/ping", case(client, ping, *reply(302, location="/admin/users"))),
        ("POST /v1/admin/notes", case(client, note, *reply(200, text="a & b"))),
        ("GET /no-such-page", case(client, act("GET /no-such-page"), *reply(404, text="nothing here"))),
        ("GET /", case(driver(index, "GET /"), act("GET /"), *reply(200, body=[None]))),
    ])  # fmt: skip
    assert "await sendRequest(app, 'GET', '/v1/admin/ping?to=users')" in files["app.test.js"]
    assert "const app = express().use(router);" in files["unused.test.js"]


def test_a_component_offers_its_controls_and_shows_what_a_click_changed(react):
    language, index = react
    rendered = case(driver(index, "Counter"), act("render", {"label": "Mugs", "onFull": Func()}))
    before = language.runner.observe(rendered)
    assert [member.path for member in before.results[-1].members] == [("click", "button", "Add", "")]
    assert {seen("text", "Mugs"), seen("text", "Full", expected=0)} <= set(assertions(before))
    after = language.runner.observe(Case((*rendered.statements, act(("click", "button", "Add", ""), name="v2"))))
    assert set(assertions(after)) == {seen("button", "Add", "disabled", True), seen("text", "Full")}


def test_saved_components_and_hooks_pass_under_testing_library(react):
    language, index = react
    rendered = driver(index, "Counter"), act("render", {"label": "Mugs", "onFull": Func()})
    clicked = act(("click", "button", "Add", ""), name="v2")
    added = driver(index, "useCount"), act("render", 2), act(("current", "add"), name="v2")
    (text,) = saved_and_run(language, index, [
        ("Counter", case(*rendered, seen("text", "Mugs"), seen("text", "Full", expected=0))),
        ("Counter", case(*rendered, clicked, seen("button", "Add", "disabled", True))),
        ("useCount", case(*added, check(Ref("v0", ("current", "count")), "equals", 3))),
    ]).values()  # fmt: skip
    assert 'render(<Counter label="Mugs" onFull={() => {}} />);' in text
    assert "fireEvent.click(screen.getByRole('button', { name: 'Add' }));" in text


@pytest.mark.parametrize("imports", ["", "import React from 'react';\n"])
def test_a_copy_that_is_run_elsewhere_keeps_its_jsx_runtime(tmp_path, imports):
    path, conventions = tmp_path / "a.test.tsx", Conventions(tmp_path, tmp_path, tmp_path, "jest", Style())
    copy = relocated(Script(path, f"{imports}render(<A />);"), path, tmp_path / "copy.tsx", {}, conventions)
    assert ("@jsxRuntime automatic" in copy) == (not imports)


def test_one_message_says_what_testing_library_would_unlock(host_for, tmp_path):
    for _, index in opened(host_for, tmp_path, {"Counter.jsx": COUNTER}, ["react"]):
        assert not index.public
        assert [(one.file, one.reason) for one in index.skipped] == [
            (
                "package.json",
                "lacks @testing-library/react, which would unlock tests of 2 React functions (Counter, useCount)",
            )
        ]


def test_the_example_service_gets_tests_of_every_route_through_supertest(home, tmp_path):
    service = shutil.copytree(Path(__file__).parents[2] / "examples" / "bookings", tmp_path / "bookings")
    (service / "node_modules").mkdir()
    for name in ("express", "supertest"):
        (service / "node_modules" / name).symlink_to(NODE_MODULES / name)
    done = jstc(
        "run",
        service,
        "--model",
        "none",
        "--runner",
        "node",
        "--only",
        "*Booking",
        "--only",
        "requireUser",
        "--steps",
        22,
        "--json",
    )

    summary = json.loads(done.stdout.splitlines()[-1])
    assert summary["tested"] == ["cancelBooking", "createBooking", "requireUser", "showBooking"]
    text = saved_files(service)["bookings.test.js"]
    assert "describe('GET /bookings/:id'" in text and "'responds 404 when there is no such booking'" in text
    assert "'responds with the booking'" in text or "'responds 204 for an existing booking'" in text  # after a POST
