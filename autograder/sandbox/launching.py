"""Starting students' processes, confined where the system allows."""

from dataclasses import dataclass
from pathlib import Path

from autograder.sandbox import policy
from trainlab.errors import TrainlabError
from trainlab.running.launching import Launched, launcher
from trainlab.running.limits import Limits

# All of the grader's environment that a student's process gets.
PASSED_ON = (
    *("HOME", "LANG", "PYTHONPATH", "LD_LIBRARY_PATH", "MPLCONFIGDIR", "XDG_CACHE_HOME"),
    *("TRAINLAB_DEVICE", "CUDA_VISIBLE_DEVICES", "ATEN_CPU_CAPABILITY", "OPENBLAS_CORETYPE"),
)

_launcher = launcher("autograder.sandbox.server", PASSED_ON)


@dataclass(frozen=True)
class Sandbox:
    hidden: tuple[str, ...] = ()  # the course's and the submissions' folders
    confined: bool = True
    user: int | None = None  # whom students' code runs as, where the grader is root

    def require(self) -> None:
        if self.confined and not self.user and (obstacle := policy.obstacle()):
            raise TrainlabError(
                f"This system cannot confine students' code, because {obstacle}. Grade under "
                "WSL 2, or in a Linux container built from Trainlab's Containerfile. If you trust "
                "every notebook, pass --unconfined."
            )

    def warm_up(self) -> None:
        """Start the server now, so that it loads while the grader does."""
        _launcher.warm_up()

    def launch(self, scratch: Path, limits: Limits) -> Launched:
        self.require()
        return _launcher.launch(scratch, disk_mb=limits.disk_mb, **vars(self))
