"""Proofs that no plan meets a query."""

from tripforge.solver.proofs.prover import Prover, clash

__all__ = ["Prover", "clash"]
