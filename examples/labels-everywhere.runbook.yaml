# Carry the labels that cost reports group by from each VM to its disks, and on to their snapshots.
#
#   fixer runbook examples/labels-everywhere.runbook.yaml                  # the sandbox's project
#   fixer runbook examples/labels-everywhere.runbook.yaml --folder 12345   # your own
version: 1
name: labels-everywhere
summary: Copy cost labels from VMs to their disks, then from disks to their snapshots.
scope:
  project: acme-prod
params:
  keys: [team, env, cost-center]
  overwrite: true   # The VM has the last word on these keys.
stages:
  - name: VMs to disks
    playbook: disk-labels-from-vm
  - name: disks to snapshots
    playbook: snapshot-labels-from-disk
