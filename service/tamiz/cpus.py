"""How many CPUs this process may keep busy."""

import math
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath


def available_cpus(root: Path = Path("/")) -> int:
    """Count the CPUs in the affinity mask, up to the cgroup's quota, rounded up.

    ``os.cpu_count`` gives the whole host's, even in a container that is throttled to one.
    """
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = (_quota(folder) for folder in _cgroup_folders(root))
    return math.ceil(min([cpus or 1, *quotas]))


def _cgroup_folders(root: Path) -> Iterator[Path]:
    """Yield this process's cgroup and those above it, since the quota of each one applies."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if controllers and "cpu" not in controllers.split(","):
            continue
        mount = root / "sys/fs/cgroup" / ("cpu" if controllers else "")
        group = PurePosixPath(path.lstrip("/"))
        yield from (mount / folder for folder in (group, *group.parents))


def _quota(folder: Path) -> float:
    # Version 2 of cgroups keeps both numbers in one file, and version 1 has a file for each.
    names = ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    match " ".join(_read(folder / name) for name in names).split():
        case [quota, period] if quota.isdigit():
            return int(quota) / int(period)
    return math.inf


def _read(path: Path) -> str:
    try:
        return path.read_text()
    except OSError:
        return ""
