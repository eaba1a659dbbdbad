"""PyTorch tensors, where PyTorch is installed."""

import subprocess

import pytest


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_the_package_does_not_load_pytorch(python):
    subprocess.run([*python, "-c", "import ascsim, sys; assert 'torch' not in sys.modules"], check=True)


@pytest.mark.parametrize("shape", [(), (1, 1), (0, 2), (33, 7)])
def test_tensors_give_tensors(torch, sub, shape):
    x, y = torch.randn(2, *shape, requires_grad=True)
    assert torch.equal(sub(x, y), x - y)
    assert torch.equal(sub(x.t(), y.t().detach().numpy()), (x - y).t())


def test_bfloat16_and_bool(torch, unruly):
    for x in (torch.randn(5, 3).bfloat16(), torch.randn(5, 3) > 0):
        y, into = unruly(x), torch.empty_like(x)
        assert y.dtype == x.dtype and torch.equal(y, x)
        assert unruly(x, out=into) is into and torch.equal(into, x)


def test_large_tensors_are_not_copied(torch, unruly, capsys):
    x = torch.randn(1 << 20).bfloat16()
    y = unruly(x, 9)
    assert capsys.readouterr().out.split()[-2:] == [str(x.data_ptr()), str(y.data_ptr())]
