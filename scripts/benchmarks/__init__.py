"""The parts of `scripts/benchmark.py`. A new benchmark is one entry in `cases.py`."""
