version: v2
clean: true
plugins:
  - protoc_builtin: java
    protoc_path: target/plugins/protoc
    out: gen
  - local: target/plugins/protoc-gen-grpc-java
    out: gen
inputs:
  - directory: ../../proto
    paths: [../../proto/henge/v1]
