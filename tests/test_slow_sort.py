import pytest

from auricle.slow_sort import has_slow_sort


@pytest.mark.parametrize(
    ("vendor", "family", "flags", "is_slow"),
    [
        ("AuthenticAMD", 25, "avx2 avx512f", True),
        ("AuthenticAMD", 25, "avx2", False),  # Zen 3
        ("AuthenticAMD", 26, "avx2 avx512f", False),  # Zen 5
        ("GenuineIntel", 6, "avx2 avx512f", False),
    ],
)
def test_only_zen_4_is_steered_away(vendor, family, flags, is_slow):
    assert (
        has_slow_sort(f"vendor_id\t: {vendor}\ncpu family\t: {family}\nflags\t: {flags}\n")
        == is_slow
    )
