"""Node and the pinned npm packages of `integrations/toolchains`, installed outside the repository."""

import hashlib
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from filelock import FileLock

from scripts.local_cluster import programs
from scripts.local_cluster.programs import MissingProgramError

INTEGRATIONS = Path(__file__).resolve().parent.parent / "integrations"
_NODE = "24.16.0"
_INSTALL_SECONDS = 900


@cache
def node() -> Path:
    """The pinned Node. `programs.find` would take whichever is on PATH, and OpenClaw refuses most."""
    package = f"nodejs={_NODE}"
    prefix = programs.tools_folder() / package
    if (on_path := shutil.which("node")) and _output(on_path, "--version") == f"v{_NODE}":
        return Path(on_path)
    if not (prefix / "installed").exists():
        cause = programs._install(package)
        if not (prefix / "installed").exists():
            raise MissingProgramError(f"Node {_NODE} is not installed, and {cause}. Put it or micromamba on PATH.")
    return prefix / "bin" / "node"


def search_path() -> str:
    return os.pathsep.join([str(node().parent), *os.get_exec_path()])


def npm(*arguments: str, folder: Path) -> None:
    quiet = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier"]
    environment = {**os.environ, "PATH": search_path()}
    command = ["npm", *arguments, *quiet]
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True, timeout=_INSTALL_SECONDS)


def tsc(*arguments: str, folder: Path) -> str:
    """Runs the compiler strictly, for Node, and gives its errors."""
    modules = packages("typescript")
    language = ["--strict", "--module", "nodenext", "--target", "es2023", "--lib", "es2023", "--skipLibCheck"]
    types = ["--types", "node", "--typeRoots", str(modules / "@types")]
    command = [str(node()), str(modules / "typescript" / "bin" / "tsc"), *language, *types, *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    return f"{done.stdout}{done.stderr}tsc ended with {done.returncode}" if done.returncode else ""


@cache
def packages(toolchain: str) -> Path:
    """The `node_modules` of a toolchain. A changed lock file gets a folder of its own."""
    source = INTEGRATIONS / "toolchains" / toolchain
    digest = hashlib.sha256((source / "package-lock.json").read_bytes()).hexdigest()[:12]
    folder = programs.tools_folder() / f"npm-{toolchain}-{digest}"
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            # The stamp comes last, so that an interrupted install is never taken for a whole one.
            if not (folder / "installed").exists():
                print(f"Installing the npm packages for {toolchain} in {folder} ...", file=sys.stderr)
                shutil.copytree(source, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("node_modules"))
                npm("ci", "--prefer-offline", folder=folder)
                (folder / "installed").touch()
    except subprocess.CalledProcessError as error:
        cause = " ".join(error.stderr.decode(errors="replace").split())[-300:]
        raise MissingProgramError(f"npm could not install the packages for {toolchain}: {cause}") from None
    except (OSError, subprocess.TimeoutExpired) as error:
        raise MissingProgramError(f"the npm packages for {toolchain} could not be installed: {error}") from None
    return folder / "node_modules"


def _output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()
