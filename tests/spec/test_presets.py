import pytest

import pedspec
from pedspec.spec.layers import presets


@pytest.mark.parametrize("scenario", presets("scenario"))
def test_no_preset_overrides_the_specs_quotas(tmp_path, scenario):
    (tmp_path / "spec.yaml").write_text(f"{{pedspec: 1, splits: {{train: {{frames: 1}}}}, scenarios: [{scenario}]}}")
    assert pedspec.load_spec(tmp_path / "spec.yaml").splits[0].scenarios[0].quotas is None
