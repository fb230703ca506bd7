"""Puts the models in the wheel, and compiles the kernels so that the first start is quick.

The compiled code serves the Python, Numba and processor that built it. Anywhere else the kernels
are compiled on first use.
"""

import os
import subprocess
import sys
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Loading the scorer, with a policy that lists a word, runs every kernel that serving needs.
LOAD = """
import sys
sys.path.insert(0, "service")
from tamiz.scoring import Scorer, policies
Scorer.load(policy_file=policies.PolicyFile(text="default.allow_words = ['word']"))
"""
# What goes in beside the models' own folders. The rest of models/ is only for rebuilding them.
BESIDE_MODELS = ("served.toml", "severity.json", "corpora.toml", "*.md", "licenses")


def shipped(models):
    """Return the files and folders of ``models`` that the wheel carries."""
    folders = [manifest.parent for manifest in models.glob("*/manifest.json")]
    return sorted(folders + [path for name in BESIDE_MODELS for path in models.glob(name)])


class BuildHook(BuildHookInterface):
    def initialize(self, version, build_data):
        root = Path(self.root)
        env = {name: value for name, value in os.environ.items() if not name.startswith("TAMIZ_")}
        subprocess.run([sys.executable, "-c", LOAD], cwd=root, env=env, check=True)
        if version != "editable":
            for path in shipped(root / "models"):
                build_data["force_include"][str(path)] = f"tamiz/shipped/{path.name}"
            build_data["artifacts"].append("service/tamiz/_compiled/")
