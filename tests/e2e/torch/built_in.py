"""PyTorch's own operators and their gradients, on the npu and on the CPU."""

import copy
import ctypes

import torch
import torch_npu
from torch import nn

assert hasattr(ctypes.CDLL(None), "THPVariableClass"), "extensions cannot find libtorch_python"

torch.manual_seed(0)
MODELS = [
    (nn.Sequential(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()), (2, 3, 8, 8)),
    (nn.Sequential(nn.ConvTranspose1d(3, 2, 2), nn.LayerNorm(6), nn.Linear(6, 3), nn.Softmax(-1)), (2, 3, 5)),
    (nn.LSTM(4, 3), (5, 2, 4)),
    (nn.GRU(4, 3), (5, 2, 4)),
    (nn.TransformerEncoderLayer(8, 2, 16, dropout=0), (3, 2, 8)),
]


def train(model, x):
    y = model(x)
    y = y[0] if isinstance(y, tuple) else y
    (y * y).sum().backward()
    torch.optim.SGD(model.parameters(), 0.1).step()
    return [tensor.cpu() for tensor in (y, *model.state_dict().values())]


for model, shape in MODELS:
    x = torch.randn(shape)
    torch.testing.assert_close(train(copy.deepcopy(model).npu(), x.npu()), train(model, x), rtol=1e-4, atol=1e-4)


def views(x):
    x = x.clone()
    x.t()[1:3].mul_(2)
    x[x > 20] = 0
    return [x[::2, 1].cpu(), x.half().sum().item(), torch.cat([x, x]).topk(2).indices.cpu(), x.nonzero().tolist()]


x = torch.arange(24.0).view(4, 6)
torch.testing.assert_close(views(x.npu()), views(x))

try:
    torch_npu.npu_format_cast(x.npu(), 29)
except NotImplementedError:
    print("agree")
