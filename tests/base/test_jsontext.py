import json

import pytest

from dejavu._base.text.jsontext import indented


@pytest.mark.parametrize(
    "value",
    [{}, [], None, 'é\n"\\\0\ud800', {"a": [1, -2.5, 1e30, True, False, None, {}, [[]], ("b",)], 3: {"\t": 10**30}}],
)
def test_indented_json_is_the_standard_librarys(value):
    assert indented(value) == json.dumps(value, ensure_ascii=False, indent=2)


def test_a_number_that_json_lacks_is_null():
    assert json.loads(indented([float("inf"), float("nan")])) == [None, None]
