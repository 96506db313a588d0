"""Muon (Jordan et al., 2024), which needs far fewer steps than Adam on a small network.

PyTorch's own always works in bfloat16, which many processors only emulate.
"""

from collections.abc import Iterable

import torch

_MOMENTUM = 0.9
_ITERATIONS = 4
_QUINTIC = (3.4445, -4.775, 2.0315)


def fastest_precision() -> torch.autocast:
    """Products in bfloat16, on a processor that has it: about twice as fast."""
    is_native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast("cpu", torch.bfloat16, enabled=is_native)


class Muon(torch.optim.Optimizer):
    """Steps along the nearest orthogonal matrix to the momentum, scaled to suit Adam's rates."""

    def __init__(self, matrices: Iterable[torch.Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for matrix in group["params"]:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                direction = _orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM))
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.add_(direction, alpha=-group["lr"] * 0.2 * max(matrix.shape) ** 0.5)


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """By Newton-Schulz iteration, on the smaller side."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    a, b, c = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-9)
    with fastest_precision():
        for _ in range(_ITERATIONS):
            gram = matrix @ matrix.T
            polynomial = torch.addmm(gram, gram, gram, beta=b, alpha=c)
            matrix = torch.addmm(matrix, polynomial, matrix, beta=a)
    return matrix.float()
