"""Training rows made from a split's proofs."""
