"""`make wheel-test`: install from a wheel and from git, and run every verb in another folder."""

import subprocess
import sys
import tempfile
from pathlib import Path

from refcft.cli import VERBS

COMMANDS = {
    "list": "",
    "exact": "ising3d-ssss --at 0.3",
    "block": "--dim 3 --dimension 3 --spin 2 --at 0.5",
    "reconstruct": "gff-fermion --num-runs 2 --output-dir out",
    "bound": "minimal --at 0.5",
    "smoothness": "out",
    "moments": "--at 0 0 0 0",
    "flow": "--dim 1 --u2 1 --u4 -0.5 --u6 0.01 --k-from 0 --k-to 1",
    "exponents": "--dim 3 --order 8",
    "vectors": "vectors",
    "check": "out/curve.csv --case gff-fermion --rtol 0.01",
}


def main() -> None:
    """Each source gets a fresh environment. The first command that fails ends the test."""

    def run(*words: object) -> None:
        subprocess.run(list(map(str, words)), cwd=folder, check=True, stdout=subprocess.DEVNULL)

    url = "git+" + Path.cwd().as_uri()  # so both hold what is committed
    for source in ("wheel", "git"):
        with tempfile.TemporaryDirectory() as folder:
            run(sys.executable, "-m", "venv", "env")
            scripts = Path(folder, "env", "bin")
            if source == "wheel":
                run(scripts / "pip", "wheel", "-q", "--no-deps", url)
            run(scripts / "pip", "install", "-q", next(Path(folder).glob("*.whl"), url))
            for verb in VERBS:
                run(scripts / "refcft", verb, *COMMANDS[verb].split())
            if not any(Path(folder, "vectors").iterdir()):
                sys.exit("the golden vectors are missing from the package")
            print(f"installed from {source}: {len(VERBS)} verbs ran")


if __name__ == "__main__":
    main()
