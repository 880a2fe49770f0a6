"""Gives the binaries of a tree private copies of their libraries, in TREE/lib/lowerdeck.

Python loads many libraries into one process, in any order, and the first of each name serves all.
So every copy gets a name of its own, as do the symbols of ONNX, protobuf and Abseil, which other
packages hold in other versions.

The C++ runtime must be the system's, since a process can have only one. conda-forge's ONNX Runtime
asks for one function that GCC 12's lacks, and gets it from a small library that stands between.
"""

import argparse
import functools
import importlib.metadata
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

LIBRARIES = Path("lib/lowerdeck")
LICENCES = Path("share/doc/lowerdeck/licenses")
RUNTIME = "libstdc++.so.6"
BRIDGE = "libcxxbridge-lowerdeck.so"
EVERY_SYSTEM_HAS = re.compile(r"(ld-linux.*|lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+))\.so")
CLASHING_SYMBOL = re.compile(r"_Z.*(4onnx|6google8protobuf|4absl)|.*(_2eproto|utf8_range_)")
BRIDGE_SOURCE = """
#include <cxxabi.h>
#include <exception>
extern "C" void __cxa_call_terminate(void* exception) noexcept {
  if (exception) abi::__cxa_begin_catch(exception);
  std::terminate();
}
"""


def output_of(*command: str | Path) -> str:
    environment = os.environ | {"LC_ALL": "C"}
    return subprocess.check_output(command, text=True, env=environment)


@functools.cache
def patchelf() -> Path:
    """The one that pip installed, since Debian 12's cannot rename symbols."""
    files = importlib.metadata.files("patchelf") or []
    return next(Path(file.locate()) for file in files if file.name == "patchelf").resolve()


def patch(*arguments: str | Path) -> str:
    return output_of(patchelf(), *arguments)


def private_name(name: str) -> str:
    return name.replace(".so", "-lowerdeck.so", 1)


def libraries_of(binaries: list[Path], first: list[Path]) -> dict[str, Path]:
    """All that they load, by name. A library in one of the `first` folders wins."""
    found: dict[str, Path] = {}
    for binary in binaries:
        search = "LD_LIBRARY_PATH=" + os.pathsep.join(map(str, first))
        listing = output_of("env", search, "ldd", binary)
        if missing := re.findall(r"(\S+) => not found", listing):
            sys.exit(f"{binary} needs {', '.join(missing)}, which cannot be found.")
        for name, path in re.findall(r"^\s*(\S+) => (.+) \(0x", listing, re.MULTILINE):
            if not EVERY_SYSTEM_HAS.match(name):
                found.setdefault(name, Path(path).resolve())
    return found


def symbols_of(binary: Path, *options: str) -> list[str]:
    return output_of("nm", "--dynamic", "--format=just-symbols", *options, binary).split()


def build_bridge(path: Path, users: list[Path], compiler: str, scratch: Path) -> None:
    """It has every version that they ask for. The loader finds the symbols in the runtime."""
    needs = "\n".join(symbol for user in users for symbol in symbols_of(user, "--undefined-only"))
    versions = set(re.findall(r"@((?:GLIBCXX|CXXABI)_[\w.]+)", needs)) - {"CXXABI_1.3.15"}
    script = "".join(f"{version} {{}};\n" for version in sorted(versions))
    (scratch / "bridge.map").write_text(script + "CXXABI_1.3.15 { __cxa_call_terminate; };\n")
    (scratch / "bridge.cpp").write_text(BRIDGE_SOURCE)
    links = f"-Wl,-soname,{BRIDGE},--version-script,{scratch / 'bridge.map'}"
    output_of(compiler, "-shared", "-fPIC", links, scratch / "bridge.cpp", "-o", path)


def make_private(
    binaries: list[Path], libraries: dict[str, Path], tree: Path, deps: Path, compiler: str
) -> None:
    """Copies the libraries into the tree, and points them and the binaries at each other."""
    folder = tree / LIBRARIES
    folder.mkdir(parents=True, exist_ok=True)
    copies = {folder / private_name(name): path for name, path in libraries.items()}
    for copy, path in copies.items():
        copy.unlink(missing_ok=True)
        shutil.copyfile(path, copy)
    from_conda = [copy for copy, path in copies.items() if path.is_relative_to(deps)]
    clashing = {
        symbol
        for binary in [*binaries, *from_conda]
        for symbol in symbols_of(binary, "--defined-only")
        if CLASHING_SYMBOL.match(symbol) and "@" not in symbol
    }

    with tempfile.TemporaryDirectory() as scratch:
        build_bridge(folder / BRIDGE, from_conda, compiler, Path(scratch))
        renames = Path(scratch, "renames")
        for binary in [*binaries, *copies]:
            needed = patch("--print-needed", binary).split()
            names = {name: private_name(name) for name in needed if name in libraries}
            if binary in from_conda and RUNTIME in needed:
                names[RUNTIME] = BRIDGE
            if own := sorted(clashing.intersection(symbols_of(binary))):
                renames.write_text("".join(f"{name} {name}.lowerdeck\n" for name in own))
                patch("--rename-dynamic-symbols", renames, binary)
            if binary in copies:
                patch("--set-soname", binary.name, binary)
            if names:
                patch(
                    *(word for pair in names.items() for word in ("--replace-needed", *pair)),
                    binary,
                )
            # Unlike a RUNPATH, an RPATH comes before LD_LIBRARY_PATH.
            patch(
                "--force-rpath",
                "--set-rpath",
                f"$ORIGIN/{os.path.relpath(folder, binary.parent)}",
                binary,
            )


def debian_package_of(path: Path) -> str | None:
    # Debian 12 lists some files under /lib, which is a link to /usr/lib.
    for name in (str(path), str(path).removeprefix("/usr")) if shutil.which("dpkg-query") else ():
        found = subprocess.run(["dpkg-query", "--search", name], capture_output=True, text=True)
        if found.returncode == 0:
            return found.stdout.splitlines()[-1].partition(":")[0]
    return None


def keep_licences(originals: list[Path], prefixes: list[Path], tree: Path) -> None:
    """Copies the terms of each file's package, and lists the packages with their versions."""
    folder = tree / LICENCES
    folder.mkdir(parents=True, exist_ok=True)
    sources = set()
    for prefix in prefixes:
        for record in (json.loads(path.read_text()) for path in prefix.glob("conda-meta/*.json")):
            if {prefix / name for name in record["files"]}.isdisjoint(originals):
                continue
            sources.add(f"conda-forge {record['name']} {record['version']}")
            if (texts := prefix / "share/licenses" / record["name"]).exists():
                shutil.copytree(texts, folder / record["name"], dirs_exist_ok=True)
    for path in originals:
        if any(path.is_relative_to(prefix) for prefix in prefixes):
            continue
        if package := debian_package_of(path):
            form = "--showformat=${source:Package} ${source:Version}"
            sources.add("Debian " + output_of("dpkg-query", "--show", form, package))
            (folder / package).mkdir(exist_ok=True)
            shutil.copy(f"/usr/share/doc/{package}/copyright", folder / package)
        else:
            sources.add(f"The system's {path.name}")
            print(f"bundle: no licence was found for {path}", file=sys.stderr)
    if (common := Path("/usr/share/common-licenses")).exists():
        shutil.copytree(common, folder / "common-licenses", dirs_exist_ok=True)
    heading = "The bundled libraries and fonts are built from these source packages.\n\n"
    (folder / "SOURCES").write_text(heading + "".join(f"{line}\n" for line in sorted(sources)))


def copied(files: list[Path], folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    return [Path(shutil.copy(file, folder)) for file in files]


def check_loads(binaries: list[Path]) -> None:
    for binary in binaries:
        listing = subprocess.run(["ldd", "-r", binary], capture_output=True, text=True)
        # The interpreter brings its own symbols.
        faults = re.findall(
            r".*(?:not found|undefined symbol: (?!_?Py)).*", listing.stdout + listing.stderr
        )
        if faults or listing.returncode != 0:
            sys.exit("\n".join([f"{binary} would not load:", *faults]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--deps", type=Path, required=True, help="the conda-forge prefix")
    parser.add_argument("--compiler", required=True)
    parser.add_argument("--module", type=Path, help="a Python module, for the top of the tree")
    parser.add_argument(
        "--programs",
        type=Path,
        nargs="+",
        default=[],
        help="for TREE/bin; with them, the system's libraries are copied too",
    )
    parser.add_argument("--plugins", type=Path, nargs="*", default=[], help="Qt's")
    parser.add_argument("--fonts", type=Path, nargs="*", default=[])
    parser.add_argument(
        "--prefer", type=Path, nargs="*", default=[], help="more conda-forge prefixes"
    )
    options = parser.parse_args()
    tree, deps = options.tree.resolve(), options.deps.resolve()
    prefixes = [prefix.resolve() for prefix in [deps, *options.prefer]]

    modules = [options.module] if options.module else []
    originals = [*modules, *options.programs, *options.plugins]
    libraries = libraries_of(originals, [prefix / "lib" for prefix in prefixes])
    binaries = copied(modules, tree)
    if options.programs:
        binaries += copied(options.programs, tree / "bin")
        for plugin in options.plugins:
            binaries += copied([plugin], tree / LIBRARIES / "plugins" / plugin.parent.name)
        output_of("strip", *binaries)
        (tree / "bin/qt.conf").write_text(f"[Paths]\nPrefix = ../{LIBRARIES}\nPlugins = plugins\n")
        copied(options.fonts, tree / "share/lowerdeck/fonts")
        keep_licences([*libraries.values(), *options.plugins, *options.fonts], prefixes, tree)
    else:
        libraries = {name: path for name, path in libraries.items() if path.is_relative_to(deps)}
    make_private(binaries, libraries, tree, deps, options.compiler)
    check_loads(binaries)


if __name__ == "__main__":
    main()
