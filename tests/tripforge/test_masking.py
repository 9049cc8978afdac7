import json
from base64 import b64encode
from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from tripforge.masking import Secrets, secrets_in_url


@given(st.text(st.sampled_from("ab1/+\"'\\é&"), min_size=1))
def test_a_secret_of_any_length_is_masked_however_it_is_printed(secret):
    forms = secret, json.dumps(secret)[1:-1], quote(secret, safe=""), b64encode(secret.encode()).decode().rstrip("=")
    assert {Secrets([secret]).mask(f"key: {form}.") for form in forms} == {"key: ***."}


def test_an_ordinary_word_is_masked_only_where_it_stands_alone():
    assert Secrets(["test", "k3y9"]).mask(r"latest\ntest xk3y9x") == r"latest\n*** x***x"


def test_json_stays_json_and_keeps_its_figures():
    text = json.dumps({"cost": 30, "at": "08:30", "note": "key 30", "pin": 123456789})
    masked = Secrets(["30", "123456789"]).mask_json(text, is_public="08:30".__eq__)
    assert json.loads(masked) == {"cost": 30, "at": "08:30", "note": "key ***", "pin": "***"}


def test_the_secrets_of_an_address():
    secrets = Secrets(secrets_in_url("http://ann:p%40ss@127.0.0.1/v1?api-version=7&api-key=k1"))
    assert secrets.mask("ann p@ss p%40ss 7 k1") == "ann *** *** 7 ***"
