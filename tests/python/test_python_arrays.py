import pytest

SOURCE = """
    import numpy as np
    from numpy.typing import NDArray

    def thirds(values: NDArray[np.float64]): return values / 3
    def above(values, limit): return values > np.mean(values) + limit
    def total(counts: NDArray[np.int64]): return counts.sum()
    def any_set(flags: np.ndarray): return flags.any()
    def split(values: np.ndarray): return {"first": values[:1], "size": values.size}
    def ramp(): return np.arange(100)
"""
SHOWN = {
    "thirds(np.array([1.0, 3.0]))": "[0.333333333, 1.0], atol=1e-12",
    "above(np.array([1.0, 3.0]), 0)": "assert_array_equal(above(np.array([1.0, 3.0]), 0), [False, True])",
    "total(np.array([1, 2]))": "total(np.array([1, 2])) == 3",
    "any_set(np.array([True]))": ".item() is True",
    "split(np.array([1, 2]))": 'assert_array_equal(result["first"], [1])',
    "ramp()": "result.sum() == 4950",
}


@pytest.fixture(scope="module")
def lab(open_lab):
    return open_lab({"series.py": SOURCE})


def test_parameters_that_take_arrays_get_arrays(lab):
    for name, wanted in {"thirds": "ndarray", "above": "ndarray", "total": "int ndarray"}.items():
        assert wanted in [clue.type for clue in lab.functions[name].params[0].clues]
        assert lab.runner.abilities.samples[wanted][0].source.startswith("np.array(")


@pytest.mark.parametrize(
    ("annotation", "first"),
    [
        ("tuple[str, int]", '("red", 4)'),
        ("list[tuple[str, str]]", '("red", "green")'),
        ("tuple[float, ...]", "(1.5, 2.5)"),
        ("tuple[bool]", "(True,)"),
        ("tuple[str, list]", "(1, 2)"),
    ],
)
def test_a_tuple_holds_what_its_annotation_says(open_lab, annotation, first):
    lab = open_lab({"pairs.py": f"def keep(value: {annotation}): return value"})
    declared = lab.functions["keep"].params[0].clues[-1].type
    assert lab.runner.abilities.samples[declared][0].source == first


def test_the_contents_of_arrays_and_scalars_are_asserted(lab):
    tests = [lab.test(code) for code in SHOWN]
    for test, line in zip(tests, SHOWN.values(), strict=True):
        assert line in lab.suite.show_test(test)
    assert (
        tests[0].kills
        and lab.case(lab.suite.show(tests[0].case)).checks[0].expected == tests[0].case.checks[0].expected
    )
    lab.suite.save(tests[:2])
    assert lab.suite.failures(tests) == {}
