"""Generates the public API's Protobuf code into the wheel."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class ProtobufHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise ValueError("to work on the client, `./dev build symbio_python` into build/python")
        self._folder = tempfile.TemporaryDirectory()
        out = Path(self._folder.name)
        protoc = [sys.executable, "-m", "grpc_tools.protoc", "--proto_path=."]
        service = "symbio/v1/symbio_service.proto"
        for arguments in (
            [f"--python_out={out}", f"--pyi_out={out}", service, "symbio/v1/geometry.proto"],
            [f"--grpc_python_out={out}", service],
        ):
            subprocess.run(protoc + arguments, cwd=Path(self.root, "proto"), check=True)
        build_data["force_include"][str(out / "symbio")] = "symbio"

        # Generated code refuses a runtime that is older than its generator.
        code = "".join(file.read_text() for file in out.rglob("*.py"))
        for runtime, stamp in (
            ("protobuf", r"Protobuf Python Version: ([\d.]+)"),
            ("grpcio", r"GRPC_GENERATED_VERSION = '([\d.]+)'"),
        ):
            build_data["dependencies"].append(f"{runtime}>={re.findall(stamp, code)[0]}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
