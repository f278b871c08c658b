import numpy as np
import pytest

from artmap_studio.base.errors import UserError
from artmap_studio.evolution.settings import Settings


@pytest.mark.parametrize(
    "values",
    [{"half_width": 0}, {"half_width": float("nan")}, {"seed": 1.5}, {"seed": True}, {"family": "x"}, {"seed": None}],
)
def test_a_bad_value_is_refused_with_its_flag(values):
    with pytest.raises(UserError, match="--" + next(iter(values)).replace("_", "-")):
        Settings(**values)


def test_flags_hold_only_what_was_changed_and_matters():
    settings = Settings(method="paper", sampling=False, half_width=0.02, effort="quick", seed=np.int64(3))
    assert settings.as_flags() == ["--method", "paper", "--no-sampling", "--seed", "3"]
