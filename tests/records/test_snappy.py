import pytest

from tfcompat._records.snappy import inflate

LONG = bytes(range(256)) * 2
LONG_LITERAL = b"\xf4\xff\x01" + LONG


@pytest.mark.parametrize(
    ("packed", "wanted"),
    [
        pytest.param(b"", b"", id="empty"),
        pytest.param(b"\x08abc", b"abc", id="literal"),
        pytest.param(b"\xf0\x3c" + b"x" * 61, b"x" * 61, id="one length byte"),
        pytest.param(b"\x04ab\x05\x02", b"abababa", id="overlapping copy"),
        pytest.param(LONG_LITERAL + b"\x21\x02", LONG + b"\xfe\xff\0\1", id="11-bit distance"),
        pytest.param(LONG_LITERAL + b"\x06\xff\x01", LONG + b"\1\2", id="16-bit distance"),
        pytest.param(b"\x04ab\x03\x02\0\0\0", b"aba", id="32-bit distance"),
    ],
)
def test_each_kind_of_element(packed, wanted):
    assert inflate(packed, 0, len(wanted)) == wanted


@pytest.mark.parametrize(
    "packed", [b"\x08ab", b"\x0cabcd", b"\x00a\x06\0\0", b"\x00a\x06\2\0", b"\x00a\x06\1"]
)
def test_a_cut_or_inconsistent_block_is_refused(packed):
    with pytest.raises(ValueError):
        inflate(packed, 0, 3)
