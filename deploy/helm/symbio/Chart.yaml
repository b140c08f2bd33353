apiVersion: v2
name: symbio
description: Fine-grained image classification, as a fleet of gRPC services
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.30.0-0" # For sidecars, and autoscaling on one container's CPU.
