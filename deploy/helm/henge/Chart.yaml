apiVersion: v2
name: henge
description: A distributed database that speaks gRPC, DynamoDB's API and CQL
type: application
version: 0.1.0
appVersion: dev
# For the sleep before a gateway stops, which needs no shell.
kubeVersion: ">=1.30.0-0"
