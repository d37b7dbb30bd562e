import pytest

from gymzoo import InputError, schedules


@pytest.mark.parametrize(
    ("setting", "step", "n", "value"),
    [
        (0.25, 9, 9, 0.25),
        ("1/n", 0, 4, 1 / 4),
        ("1/n^0.5", 0, 16, 1 / 4),
        ("100 / (100 + N)", 0, 300, 1 / 4),
        ("linear(1, 0.2, 100)", 25, 1, 0.8),
        ("linear(1, 0.2, 1e2)", 500, 1, 0.2),
        (schedules.exponential(1, 0.2, 0.5), 2, 1, 0.2 + 0.8 / 4),
    ],
)
def test_values_and_the_text_form(setting, step, n, value):
    schedule = schedules.fraction_schedule("alpha", setting)
    assert schedule.at(step, n) == pytest.approx(value)
    assert schedules.fraction_schedule("alpha", str(schedule)) == schedule


@pytest.mark.parametrize(
    "bad", [-1, 1.5, float("nan"), "2/n", "linear(1,-1,10)", "fast", None, True]
)
def test_a_bad_schedule_names_its_setting(bad):
    with pytest.raises(InputError, match="alpha"):
        schedules.fraction_schedule("alpha", bad)
