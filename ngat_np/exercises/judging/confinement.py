"""What a hand-in may touch, enforced by the system. docs/teaching.md lists it.

On Linux, Landlock limits the files, and a seccomp filter the calls to the kernel: Landlock alone
would leave a file's mode, UDP and other processes open. On a Mac, sandbox-exec does both.
"""

import ctypes
import errno
import json
import os
import signal
import site
import sys
import sysconfig
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

PACKAGE = Path(__file__).resolve().parents[2]
MOST_MEMORY, MOST_WRITTEN = 2 << 30, 64 << 20  # bytes: of the process, and of one file
# Shared libraries, and the few facts about the machine that numerical libraries ask for.
SYSTEM = """/lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /etc/ld.so.cache /etc/localtime
    /usr/share/zoneinfo /dev/urandom /proc/cpuinfo /proc/self/maps /sys/devices/system/cpu
    /System/Library /opt/homebrew/Cellar /usr/local/Cellar"""
INHERITED = ("PYTHONHOME", "PYTHONPATH", "LD_LIBRARY_PATH")  # other variables may hold secrets


class Rights(NamedTuple):
    """Those of a worker. By default they are the caller's own."""

    confined: bool = False
    user: int | None = None  # whom root becomes


def libraries() -> list[Path]:
    """What every worker may read. PYTHONPATH is not among it, since it may name a clone."""
    python = [sysconfig.get_path(kind) for kind in ("stdlib", "platstdlib", "purelib", "platlib")]
    python += [f"{sys.base_prefix}/lib", site.getusersitepackages()]
    python += [folder for folder in site.getsitepackages() if folder.endswith("-packages")]
    return [
        Path(p).resolve() for p in (str(PACKAGE), *python, *SYSTEM.split()) if os.path.exists(p)
    ]


def launcher(rights: Rights, hand_in: Path, scratch: Path) -> list[str]:
    """What goes before Python on the worker's command line."""
    if not (rights.confined and sys.platform == "darwin"):
        return []

    def paths(kind: str, *places: Path) -> str:
        return " ".join(f"({kind} {json.dumps(str(p), ensure_ascii=False)})" for p in places)

    python = Path(sys.executable), Path(sys.executable).resolve()
    framework = (
        Path(sys.base_prefix).resolve() / "Resources",
        Path(sys.base_prefix).resolve() / "Python",
    )
    listed = Path("/"), PACKAGE.parent, Path(sys.prefix).resolve() / "pyvenv.cfg"
    profile = f"""(version 1) (deny default) (allow sysctl-read file-read-metadata)
        (allow process-exec file-read* {paths("literal", *python)} {paths("subpath", *framework)})
        (allow file-read* {paths("subpath", *libraries(), hand_in)} {paths("literal", *listed)})
        (allow file-read* file-write* {paths("subpath", scratch)} (literal "/dev/null"))"""
    return ["/usr/bin/sandbox-exec", "-p", profile]


def environment(rights: Rights, scratch: Path) -> dict[str, str]:
    """The worker's variables. Libraries get one thread, and keep caches in the scratch folder."""
    kept = {k: v for k, v in os.environ.items() if k in INHERITED or not rights.confined}
    search_path = os.pathsep.join(filter(None, [str(PACKAGE.parent), kept.get("PYTHONPATH")]))
    folders = ["TMPDIR", "IPYTHONDIR"]
    if rights != Rights():
        folders += ["HOME", "NUMBA_CACHE_DIR"]
    threads = [f"{library}_NUM_THREADS" for library in ("OPENBLAS", "OMP", "MKL", "NUMBA")]
    python = {"PYTHONPATH": search_path, "PYTHONUSERBASE": site.getuserbase(), "PYTHONUTF8": "1"}
    places = dict.fromkeys(folders, str(scratch))
    return kept | python | places | dict.fromkeys(threads, "1") | {"MPLBACKEND": "agg"}


def enter(rights: Rights, hand_in: Path) -> None:
    """Limit this process for good. Its working folder is its scratch folder."""
    with suppress(ImportError):  # Windows has no such limits
        import resource

        caps = {"AS": MOST_MEMORY, "FSIZE": MOST_WRITTEN, "CORE": 0}
        for kind, cap in caps.items():
            with suppress(ValueError):  # the cap is lower already, or this is a Mac's memory
                resource.setrlimit(getattr(resource, f"RLIMIT_{kind}"), (cap, cap))
    if rights.user is not None:
        _become(rights.user)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
    if rights.confined and sys.platform == "linux":
        if len(os.listdir("/proc/self/task")) > 1:
            raise OSError("a library has started a thread, which Landlock would not hold")
        seccomp = ctypes.CDLL("libseccomp.so.2")
        _limit_files([*libraries(), hand_in], [Path.cwd(), Path(os.devnull)])
        _limit_calls(seccomp)
    elif rights.confined and sys.platform != "darwin":
        raise OSError("this system has no means that ngat_np can use")


def _become(user: int) -> None:
    """Give up root's rights."""
    # Judging loads these late, and Python itself may lie where only root can read.
    for module in ("encodings.ascii", "encodings.utf_8_sig", "numpy.ma", "numpy.random"):
        import_module(module)
    os.chown(".", user, user)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


# From linux/prctl.h and linux/landlock.h.
_SET_PARENT_DEATH_SIGNAL, _SET_NO_NEW_PRIVILEGES = 1, 38
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_WRITE_FILE, _READ_FILE, _READ_FOLDER, _TRUNCATE = 1 << 1, 1 << 2, 1 << 3, 1 << 14
_RIGHTS_IN_VERSION = {1: 13, 2: 14}  # how many Landlock knows of; from version 3 on, we use 15


class _Beneath(ctypes.Structure):
    _fields_ = (("access", ctypes.c_uint64), ("parent", ctypes.c_int32))


def _limit_files(readable: list[Path], writable: list[Path]) -> None:
    """Landlock: all that no rule allows is denied, also to root."""
    libc = ctypes.CDLL(None, use_errno=True)

    def call(*arguments: object) -> int:
        words = (ctypes.c_long(x) if isinstance(x, int) else x for x in arguments)
        if (result := libc.syscall(*words)) < 0:
            raise OSError(f"Landlock is not available: {os.strerror(ctypes.get_errno())}")
        return result

    everything = (1 << _RIGHTS_IN_VERSION.get(call(_CREATE_RULESET, None, 0, 1), 15)) - 1
    rules = call(_CREATE_RULESET, ctypes.byref(ctypes.c_uint64(everything)), 8, 0)
    for path in readable + writable:
        access = everything if path in writable else _READ_FILE | _READ_FOLDER
        if not path.is_dir():
            access &= _READ_FILE | _WRITE_FILE | _TRUNCATE
        handle = os.open(path, os.O_PATH)
        call(_ADD_RULE, rules, 1, ctypes.byref(_Beneath(access, handle)), 0)
        os.close(handle)
    libc.prctl(_SET_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    call(_RESTRICT_SELF, rules, 0)
    os.close(rules)


# What it takes to compute, to use files and to run threads. There is no call here that opens a
# connection, starts a program, reaches another process, or changes a file's mode, owner or date.
_CALLS = """read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 flock
    fstat stat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 ftruncate fsync fdatasync umask brk mmap munmap mremap mprotect madvise futex rseq
    set_robust_list sched_yield sched_getaffinity getcpu rt_sigaction rt_sigprocmask rt_sigreturn
    sigaltstack restart_syscall alarm setitimer clock_gettime clock_getres gettimeofday time times
    nanosleep clock_nanosleep pause poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait
    epoll_pwait socketpair getsockname recvfrom getpid gettid getppid getuid geteuid getgid getegid
    getrandom getrusage getrlimit sysinfo uname exit exit_group"""
_ALLOW, _FAIL_WITH, _MASKED_EQUAL = 0x7FFF0000, 0x00050000, 7  # from seccomp.h
_ALL_BITS, _CLONE_THREAD = (1 << 64) - 1, 0x10000


class _Condition(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint), ("test", ctypes.c_int),
        ("mask", ctypes.c_uint64), ("value", ctypes.c_uint64),
    )  # fmt: skip


def _limit_calls(seccomp: ctypes.CDLL) -> None:
    """Any other call to the kernel fails with a PermissionError."""
    import fcntl
    import termios

    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(_FAIL_WITH | errno.EPERM))

    def rule(name: str, *tests: tuple[int, int, int], action: int = _ALLOW) -> None:
        """Each test is the number of an argument, a mask, and what the masked bits must be."""
        conditions = (_Condition * len(tests))(
            *(_Condition(k, _MASKED_EQUAL, *bits) for k, *bits in tests)
        )
        number = seccomp.seccomp_syscall_resolve_name(name.encode())
        # This fails for a call that the processor lacks, which then stays denied.
        seccomp.seccomp_rule_add_array(rules, action, number, len(tests), conditions)

    for name in _CALLS.split():
        rule(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before its version 3, Landlock lets a file that may only be read be emptied on opening.
        rule(name, (flags, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rule(name, (flags, os.O_TRUNC | os.O_ACCMODE, os.O_TRUNC | mode))
    for command in ("DUPFD", "DUPFD_CLOEXEC", "GETFD", "SETFD", "GETFL", "SETFL"):
        rule("fcntl", (1, _ALL_BITS, getattr(fcntl, f"F_{command}")))
    for command in ("TCGETS", "FIONBIO", "FIOCLEX", "FIONCLEX"):
        rule("ioctl", (1, _ALL_BITS, getattr(termios, command)))
    for name in ("chmod", "fchmod", "fchmodat"):  # copying a file calls these, so they do nothing
        rule(name, action=_FAIL_WITH | 0)
    rule("clone", (0, _CLONE_THREAD, _CLONE_THREAD))
    rule("clone3", action=_FAIL_WITH | errno.ENOSYS)  # its flags are hidden; libc then uses clone
    rule("prlimit64", (2, _ALL_BITS, 0))  # reading a limit
    rule("sendto", (4, _ALL_BITS, 0))  # with no address, as asyncio does within its pair of sockets
    rule("tgkill", (0, _ALL_BITS, os.getpid()), (2, _ALL_BITS, signal.SIGABRT))
    if failure := seccomp.seccomp_load(rules):
        raise OSError(f"seccomp is not available: {os.strerror(-failure)}")
