"""What a student's process may reach, and making it so."""

import ctypes
import os
import site
import struct
import sys
import sysconfig
from collections.abc import Collection, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path

from autograder.sandbox import landlock, seccomp
from trainlab import paths
from trainlab.running.launching import end_with_parent

SYSTEM_FILES = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/etc/ld.so.cache", "/etc/localtime"),
    *("/usr/share/fonts", "/usr/share/zoneinfo", "/dev/urandom", "/dev/zero"),
    *("/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system"),
)
GPU_FILES = (
    *("/proc/driver/nvidia", "/proc/devices", "/proc/modules", "/proc/sys/vm", "/sys/module"),
    *("/sys/bus/pci", "/sys/devices", "/usr/local/cuda", "/usr/local/nvidia"),
)
PREFIXES = sys.prefix, sys.base_prefix
INSTRUCTOR_PACKAGES = ("solutions", "autograder", "lessons", "trainlab/packs")
_SET_NO_NEW_PRIVILEGES, _CAPABILITIES_V3 = 38, 0x20080522


def obstacle() -> str:
    """Why this system cannot confine code, or nothing if it can."""
    if sys.platform != "linux":
        return "it is not Linux"
    if not landlock.version():
        return "its kernel has no Landlock, which needs Linux 5.13 or newer"
    return "" if seccomp.library() else "libseccomp is not installed (apt install libseccomp2)"


def closed(hidden: Collection[Path]) -> set[Path]:
    """What a student's code must never read: `hidden`, and the instructor's packages."""
    homes = [*_sites(), paths.PACKAGE.parent]
    packages = [home / name for home in homes for name in INSTRUCTOR_PACKAGES]
    return {path.resolve() for path in [*packages, *hidden] if path.exists()}


def confine(scratch: Path, hidden: Collection[Path], disk_bytes: int, user: int | None) -> None:
    """Confine this process for good. It must have one thread, and no file open that it may not use.

    hidden: folders that stay closed even if they lie inside a library folder.
    user: the one to become, if this is root. That confines code on a kernel that lacks Landlock
        or seccomp, provided that all that is `closed` is closed to that user.
    """
    import resource

    cards = [*Path("/dev").glob("nvidia*"), *Path("/dev").glob("dxg")]
    secrets = closed(hidden)
    grants = dict(_readable(secrets, gpu=bool(cards)))
    grants |= dict.fromkeys([Path(os.devnull), *cards], landlock.READ_WRITE)
    grants[scratch] = landlock.OWN

    for limit, most in [
        (resource.RLIMIT_FSIZE, disk_bytes),
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_NOFILE, 256 if cards else 64),
    ]:
        resource.setrlimit(limit, (most, most))
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.prctl(_SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0):
        raise OSError(ctypes.get_errno(), "prctl")
    if not user or landlock.version():
        landlock.restrict(grants)
    if user:
        _become(user, scratch, secrets)
    if libc.capset(struct.pack("Ii", _CAPABILITIES_V3, 0), bytes(24)):  # root keeps no powers
        raise OSError(ctypes.get_errno(), "capset")
    with suppress(OSError) if user else nullcontext():
        seccomp.restrict(gpu=bool(cards))


def _become(user: int, scratch: Path, secrets: Collection[Path]) -> None:
    os.chown(scratch, user, user)
    os.setgroups([])
    os.setresgid(user, user, user)
    os.setresuid(user, user, user)
    end_with_parent()  # a change of user cancels it
    for path in secrets:
        if os.access(path, os.R_OK) or os.access(path, os.X_OK):
            raise OSError(f"the user that runs students' code can open {path}")
    for library in (os.__file__, paths.__file__):
        if not os.access(library, os.R_OK):
            raise OSError(f"the user that runs students' code cannot read {library}")


def _sites() -> list[Path]:
    return [Path(p) for p in (*site.getsitepackages(PREFIXES), site.getusersitepackages())]


def _readable(secrets: Collection[Path], gpu: bool) -> Iterator[tuple[Path, int]]:
    sites, above = _sites(), {parent for path in secrets for parent in path.parents}

    def around(path: Path) -> Iterator[tuple[Path, int]]:
        # Landlock can only allow, so a folder with something closed in it is allowed in pieces.
        if path in above:
            for child in path.iterdir():
                if not child.is_symlink():  # what a link points to has rules of its own
                    yield from around(child)
        elif path not in secrets:
            yield path, landlock.READ

    libraries = [sysconfig.get_path("stdlib"), *(f"{prefix}/lib" for prefix in PREFIXES)]
    roots = [*SYSTEM_FILES, *(GPU_FILES if gpu else ()), *libraries]
    course = [paths.PACKAGE, paths.DATASETS]
    for root in {path.resolve() for path in [*map(Path, roots), *sites, *course]}:
        yield from around(root)
    for folder in [*sites, paths.PACKAGE, Path(sysconfig.get_path("stdlib"))]:
        if folder.resolve() in above:
            yield folder.resolve(), landlock.LIST  # `import` must list it
