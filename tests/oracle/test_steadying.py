from jstc_tui.domain.case import Call, Case, Export, Fixture, Lit, Ref
from jstc_tui.oracle.steadying import races

STORE, FILE = Export("store.js"), Fixture("temp_file", (Lit("notes.txt"), Lit("")))


def test_two_objects_may_not_work_on_files_at_once():
    def opening(argument, settle, receiver):
        second = Call("reader", STORE, (argument,), new=True, settle=settle)
        return Case((Call("writer", STORE, (argument,), new=True), second, Call("", Ref(receiver, ("save",)))))

    assert races(opening(FILE, False, "writer"))
    assert not any(map(races, (opening(FILE, True, "writer"), opening(FILE, False, "reader"))))
    assert not races(opening(Lit(1), False, "writer"))
