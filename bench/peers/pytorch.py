"""Usage: pytorch.py softmax|layernorm|gelu|add_rms_norm ROWS COLUMNS"""

import importlib
import sys
import timeit


def main() -> None:
    # PyTorch is optional, and may belong to another interpreter.
    torch = importlib.import_module("torch")
    name, rows, columns = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    x = (torch.arange(rows * columns) % 13 - 6).float().reshape(rows, columns)
    y, gamma, beta = torch.ones_like(x), x[0].clone(), x[1].clone()
    # Where PyTorch can write into a given tensor it does, as the kernel does.
    work = {
        "softmax": lambda: torch.softmax(x, -1, out=y),
        "layernorm": lambda: torch.nn.functional.layer_norm(x, (columns,), gamma, beta),
        "gelu": lambda: torch.ops.aten.gelu.out(x, approximate="tanh", out=y),
        "add_rms_norm": lambda: torch.nn.functional.rms_norm(x + y, (columns,), eps=1e-6),
    }[name]
    print(f"seconds {min(timeit.repeat(work, number=1, repeat=7)):.6f}")


if __name__ == "__main__":
    main()
