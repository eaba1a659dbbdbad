"""Random numbers on the device. They come from a generator of the host, so they are not a card's."""

import torch

from torch_npu.npu.devices import Device

__all__ = [
    "default_generator",
    "get_rng_state",
    "initial_seed",
    "manual_seed",
    "manual_seed_all",
    "seed",
    "seed_all",
    "set_rng_state",
]

default_generator = torch.Generator()


def manual_seed(seed: int) -> None:
    default_generator.manual_seed(seed)


def seed() -> None:
    default_generator.seed()


manual_seed_all, seed_all = manual_seed, seed


def initial_seed() -> int:
    return int(default_generator.initial_seed())


def get_rng_state(device: Device = None) -> torch.Tensor:
    return default_generator.get_state()


def set_rng_state(new_state: torch.Tensor, device: Device = None) -> None:
    default_generator.set_state(new_state)
