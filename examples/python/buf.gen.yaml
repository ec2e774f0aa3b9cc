version: v2
clean: true
plugins:
  - protoc_builtin: python
    protoc_path: [.venv/bin/python, -m, grpc_tools.protoc]
    out: gen
  - local: [.venv/bin/python, grpc_plugin.py]
    out: gen
  - local: .venv/bin/protoc-gen-mypy
    opt: quiet
    out: gen
  - local: .venv/bin/protoc-gen-mypy_grpc
    opt: quiet
    out: gen
inputs:
  - directory: ../../proto
    paths: [../../proto/henge/v1]
