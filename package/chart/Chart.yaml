apiVersion: v2
name: harvester-driver
description: Puts docker-machine-driver-harvester into the provisioning jobs of chosen Rancher clusters
type: application
# "make dist" writes the driver's version here.
version: 0.0.0
