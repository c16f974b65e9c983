# Every key of version 1. Later versions of fixer must read this file as it is.
version: 1
name: sample
summary: Mark the web server, then copy the mark to its disks.
scope:
  project: [acme-prod]
  folder: []
  organization: []
  location: us-central1
params:
  labels.code: 001
stages:
  - name: mark
    playbook: labels
    kind: compute.instance
    resources: [web-1]
    keep_going: true
  - playbook: disk-labels-from-vm
    where: "'code' in resource.labels"
    params: {keys: [code]}
