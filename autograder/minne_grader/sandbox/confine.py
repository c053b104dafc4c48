"""Linux confinement: Landlock for files, seccomp for all the rest."""

import contextlib
import ctypes
import errno
import os
import resource
import socket
import sys
import sysconfig
import tempfile
import termios
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import py_landlock as landlock
from py_landlock import AccessFs as Access
from py_landlock import abi
from py_landlock.prctl import set_no_new_privs

SYSTEM = "/lib /lib64 /usr/lib /usr/lib64 /etc/ld.so.cache /dev/urandom"
SCRATCH_ACCESS = (
    Access.READ_FILE | Access.READ_DIR | Access.WRITE_FILE | Access.TRUNCATE | Access.REFER
    | Access.MAKE_REG | Access.MAKE_DIR | Access.REMOVE_FILE | Access.REMOVE_DIR
)  # fmt: skip

# What is not listed fails: sockets, new processes, signals, chmod, mounts, and calls yet to come.
SYSTEM_CALLS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 ftruncate
    open openat stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat
    getdents64 getcwd chdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    fsync fdatasync umask sendto recvfrom getsockname getpeername
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    brk mmap munmap mremap mprotect madvise futex set_robust_list set_tid_address rseq
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid gettid getuid geteuid getgid getegid getrandom uname sysinfo
    sched_yield sched_getaffinity exit exit_group
"""
NOBODY = 65534
PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 22, 2
CLONE_THREAD = 0x10000
# Duplicate, flags and locks. F_SETOWN would send signals.
FCNTL_COMMANDS = (0, 1, 2, 3, 4, 5, 6, 7, 1030)


def restrict_files(scratch: Path, packages: list[Path], kit: list[Path], lab: Path) -> int:
    """Confine this process and its children. Returns Landlock's version, or 0 without it."""
    try:
        version = landlock.get_abi_version()
    except (landlock.LandlockError, OSError):
        return 0
    roots = [*map(Path, SYSTEM.split()), Path(sys.base_prefix, "lib"), *packages]
    roots.append(Path(sysconfig.get_path("stdlib")))
    hidden = set(kit)
    for root in roots:  # another Python on this machine may hold a second copy of the kit
        for pattern in ("minne*", "*-packages/minne*", "python*/*-packages/minne*"):
            hidden |= {path.resolve() for path in root.glob(pattern)}
    seen: set[Path] = set()
    rules = [rule for root in roots for rule in _readable(root, hidden, seen)]
    rules += [(lab, Access.READ_FILE | Access.READ_DIR), (scratch, SCRATCH_ACCESS)]
    rules += [(Path(os.devnull), Access.READ_FILE | Access.WRITE_FILE)]
    enforce(_ruleset(abi.get_supported_fs(version), rules))
    return version


def _readable(path: Path, hidden: set[Path], seen: set[Path]) -> Iterator[tuple[Path, Access]]:
    """Landlock can only allow, so a folder that holds the kit is allowed entry by entry."""
    path = Path(os.path.realpath(path))
    text = f"{path}/"
    if path in seen or any(text.startswith(f"{secret}/") for secret in hidden):
        return
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists can raise PermissionError)
        return
    seen.add(path)
    if not path.is_dir():
        yield path, Access.READ_FILE
    elif not any(str(secret).startswith(text) for secret in hidden):
        yield path, Access.READ_FILE | Access.READ_DIR
    else:
        yield path, Access.READ_DIR
        for entry in path.iterdir():
            yield from _readable(entry, hidden, seen)


def _ruleset(handled: Access, rules: list[tuple[Path, Access]]) -> landlock.RulesetFd:
    version = landlock.get_abi_version()
    ruleset = landlock.create_ruleset(
        landlock.RulesetAttr(
            handled, abi.get_supported_net(version), abi.get_supported_scope(version)
        )
    )
    for path, access in rules:
        descriptor = os.open(path, os.O_PATH)
        landlock.add_rule(ruleset, landlock.PathBeneathAttr(access & handled, descriptor))
        os.close(descriptor)
    return ruleset


def enforce(ruleset: landlock.RulesetFd) -> None:
    set_no_new_privs()
    landlock.restrict_self(ruleset, None)
    os.close(ruleset)


def own_layer() -> landlock.RulesetFd:
    """A Landlock layer of its own puts the warm process out of a student's reach."""
    refer = Access.REFER & abi.get_supported_fs(landlock.get_abi_version())
    return _ruleset(Access.MAKE_BLOCK | refer, [(Path.cwd(), refer)] if refer else [])


def system_call_filter() -> Callable[[], None] | None:
    """A function that loads the filter, or None where there is no libseccomp."""
    try:
        import pyseccomp as seccomp

        if seccomp.get_api() < 2:
            return None
    except (RuntimeError, OSError):
        return None
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def allow(name: str, *arguments: Any) -> None:
        with contextlib.suppress(OSError, ValueError):  # this processor has no such call
            rules.add_rule(seccomp.ALLOW, name, *arguments)

    for name in SYSTEM_CALLS.split():
        allow(name)
    allow("clone", seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    allow("prlimit64", seccomp.Arg(2, seccomp.EQ, 0))  # read a limit, never set one
    allow("socketpair", seccomp.Arg(1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM))  # asyncio
    for command in FCNTL_COMMANDS:
        allow("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for request in (termios.TCGETS, termios.FIOCLEX, termios.FIONBIO):
        allow("ioctl", seccomp.Arg(1, seccomp.EQ, request))
    # A filter cannot see clone3's flags. This answer makes libc fall back on clone.
    with contextlib.suppress(OSError, ValueError):
        rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return _loader(file.read())


def _loader(program: bytes) -> Callable[[], None]:
    """libseccomp's own `load` would compile the filter again in every process."""

    class Filter(ctypes.Structure):
        _fields_ = (("instructions", ctypes.c_ushort), ("program", ctypes.c_char_p))

    compiled, prctl = Filter(len(program) // 8, program), ctypes.CDLL(None).prctl
    prctl.argtypes = ctypes.c_int, ctypes.c_ulong, ctypes.POINTER(Filter)

    def load() -> None:
        set_no_new_privs()
        if prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, compiled) != 0:
            raise OSError("the kernel refused the seccomp filter")

    return load


def can_leave_root(packages: list[Path]) -> bool:
    """Whether this is root, and Python would still work for the user nobody."""
    if os.geteuid() != 0:
        return False
    if (pid := os.fork()) == 0:
        try:
            leave_root()
            needed = [Path.cwd(), Path(sysconfig.get_path("stdlib")), *packages]
            os._exit(not all(os.access(path, os.R_OK | os.X_OK) for path in needed))
        finally:
            os._exit(1)
    return os.waitpid(pid, 0)[1] == 0


def leave_root() -> None:
    os.chown(".", NOBODY, NOBODY)
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)


def limit_resources(address_space: int, cpu_seconds: int, file_size: int) -> None:
    for kind, wanted in (
        (resource.RLIMIT_AS, address_space),
        (resource.RLIMIT_CPU, cpu_seconds),
        (resource.RLIMIT_FSIZE, file_size),
        (resource.RLIMIT_NOFILE, 128),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))
