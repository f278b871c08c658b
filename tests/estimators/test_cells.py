import numpy as np
import pandas as pd
import pytest

from artmap_studio import ARTMAP

Y = np.arange(60) % 2
X = pd.DataFrame({"age": np.where(np.arange(60) % 9, 20 + Y * 9 + np.arange(60) % 14, -99)})
X["mass"] = [f"{1 + row * 11 % 60 / 100:.2f} kg" for row in range(60)]


def test_cells_are_read_as_in_a_file():
    with pytest.warns(UserWarning, match='-99 in "age"'):
        model = ARTMAP().fit(X, Y)
    odd = pd.DataFrame({"age": [np.nan, -99, np.inf, -np.inf], "mass": ["1.2 kg", "1.2", "<1.2 kg", 1.2]})
    assert len(np.unique(model.predict_proba(odd), axis=0)) == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("asked", "codes"), [("", ()), ("-99, 20", (-99, 20))])
def test_codes_can_be_named(asked, codes):
    assert ARTMAP(missing_codes=asked).fit(X, Y).classifier_.encoder.inputs[0].missing_codes == codes
