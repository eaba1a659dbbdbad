"""Completion, through the script for bash."""

import pytest


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("ascsim t", ["test", "tune"]),
        ("ascsim run a.asc --ti", ["--timeout"]),
        ("ascsim test --soc ascend310b1", ["Ascend310B1"]),
        ("ascsim run --allow=pipe", ["pipe-race"]),
        ("ascsim api DataCopyP", ["DataCopyPad"]),
        ("ascsim completion ", ["bash", "fish", "zsh"]),
        # The shell then offers files.
        ("ascsim run a", []),
        ("ascsim run --json ", []),
        ("ascsim run a.asc -- --", []),
        ("ascsim nothing --", []),
    ],
)
def test_completion(ascsim, line, offers):
    script = f"""
        eval "$(ascsim completion bash)"
        COMP_LINE='{line}' COMP_POINT={len(line)} COMP_WORDBREAKS=' =' _ascsim
        printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    assert ascsim.shell(script).stdout.split() == offers
