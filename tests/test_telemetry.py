import os
import subprocess
import sys


def test_importing_the_package_turns_off_onnx_runtime_s_telemetry():
    env = {name: value for name, value in os.environ.items() if not name.startswith("ORT_")}
    code = "import os, sys, tamiz; print(os.environ['ORT_DISABLE_TELEMETRY'], *sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", code], env=env, text=True)
    disabled, *modules = output.split()
    assert disabled == "1"
    assert "onnxruntime" not in modules
