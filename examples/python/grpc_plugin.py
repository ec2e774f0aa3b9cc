"""Makes a plugin of gRPC's generator for Python, which grpcio-tools has only inside its own protoc."""

import subprocess
import sys
import tempfile
from pathlib import Path

from google.protobuf.compiler.plugin_pb2 import CodeGeneratorRequest, CodeGeneratorResponse
from google.protobuf.descriptor_pb2 import FileDescriptorSet


def main() -> None:
    request = CodeGeneratorRequest.FromString(sys.stdin.buffer.read())
    response = CodeGeneratorResponse(supported_features=CodeGeneratorResponse.FEATURE_PROTO3_OPTIONAL)
    with tempfile.TemporaryDirectory() as scratch:
        descriptors = Path(scratch, "descriptors")
        descriptors.write_bytes(FileDescriptorSet(file=request.proto_file).SerializeToString())
        flags = [f"--descriptor_set_in={descriptors}", f"--grpc_python_out={scratch}"]
        subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *flags, *request.file_to_generate], check=True)
        for path in sorted(Path(scratch).rglob("*.py")):
            response.file.add(name=path.relative_to(scratch).as_posix(), content=path.read_text(encoding="utf-8"))
    sys.stdout.buffer.write(response.SerializeToString())


if __name__ == "__main__":
    main()
