"""The cells of LSTM and GRU. On any device but the CPU, PyTorch asks for fused ones, which the CPU lacks."""

import torch
from torch import Tensor

_library = torch.library.Library("aten", "IMPL")


def _biased(gates: Tensor, bias: Tensor | None) -> Tensor:
    return gates if bias is None else gates + bias


# The last result of each is a workspace for the fused gradient. These are differentiated step by step, and need none.
def _lstm_cell(
    from_input: Tensor,
    from_state: Tensor,
    cell: Tensor,
    input_bias: Tensor | None = None,
    state_bias: Tensor | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    enter, forget, candidate, leave = (_biased(from_input, input_bias) + _biased(from_state, state_bias)).chunk(4, 1)
    cell = forget.sigmoid() * cell + enter.sigmoid() * candidate.tanh()
    return leave.sigmoid() * cell.tanh(), cell, cell.new_empty(0)


def _gru_cell(
    from_input: Tensor,
    from_state: Tensor,
    state: Tensor,
    input_bias: Tensor | None = None,
    state_bias: Tensor | None = None,
) -> tuple[Tensor, Tensor]:
    input_reset, input_update, input_new = _biased(from_input, input_bias).chunk(3, 1)
    state_reset, state_update, state_new = _biased(from_state, state_bias).chunk(3, 1)
    new = (input_new + (input_reset + state_reset).sigmoid() * state_new).tanh()
    return new + (input_update + state_update).sigmoid() * (state - new), state.new_empty(0)


def register() -> None:
    for key in ("PrivateUse1", "AutogradPrivateUse1"):
        _library.impl("_thnn_fused_lstm_cell", _lstm_cell, key)
        _library.impl("_thnn_fused_gru_cell", _gru_cell, key)
