"""What a student's process may use."""

from dataclasses import dataclass

TRAINING_TIME_FACTOR = 4
START_SECONDS = 300  # for starting Python, and again for the set-up cell
IMPORT_SECONDS = 120  # for all the libraries that a process imports later
THREADS = 64
FILES = 1000
GPU_DRIVER_MB = 4096  # what CUDA's libraries may add to a process

# The variables that such a process gets: one thread, no windows, and no compiler.
SETTINGS = {
    **dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1"),
    "MPLBACKEND": "agg",
    "TORCH_COMPILE_DISABLE": "1",
}


@dataclass(frozen=True)
class Limits:
    seconds: float = 15  # for one cell or one check; waiting for a free core is not counted
    memory_mb: int = 2048
    disk_mb: int = 100
