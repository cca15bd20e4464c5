import pytest

from pedspec.spec.roles import split_role

NAMES = {
    "train": "train Training train2017 trainval train_val night-train pretrain trainset test_rig/train det_train.json",
    "val": "val val2017 valid Validation dev minival images/val nightVal VOCVal valset",
    "test": "test night_test nightTest NIGHT_TEST testing testA test-dev2017 holdout held_out heldOut eval evaluation",
    "": "latest interval contest attested devkit valley trainer night festival retrieval medieval fastest",
}


@pytest.mark.parametrize(("role", "names"), NAMES.items())
def test_role_goes_by_whole_words(role, names):
    assert {name: split_role(name) for name in names.split()} == dict.fromkeys(names.split(), role)
