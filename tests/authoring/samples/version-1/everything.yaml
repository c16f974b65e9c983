version: 1
name: everything
summary: Uses every key of the language.
description: It tidies a VM and its boot disk.
example: fixer run everything.yaml web --set owner=ana
params:
  owner: {type: string, help: The owner., choices: [ana, bo]}
  token: {default: s3cret-token, sensitive: true}
  size: {type: integer, default: 20}
  drop: {type: list, default: [tmp]}
  extra: {type: map, default: {code: 001}}
select:
  kind: compute.instance
  where: resource.name != 'spared'
read:
  boot: {name: "${resource.disks.filter(d, d.boot)[0].source}", kind: compute.disk}
let:
  inherited: ${pick(boot.labels, ['cost-*'])}
require:
  - {that: params.size > 0, message: size must be above 0}
notices: [This is a sample.]
permissions: [iam.serviceAccounts.actAs]
terraform:
  advice: match the labels.
  cures:
    - resource: google_compute_instance
      attribute: boot_disk[0].initialize_params[0].size
      target: boot_disk[0].source
      kind: compute.disk
      field: sizeGb
      fixed_in: 7.22.0
      unless: [{when: new < old, text: shrinks}]
      notices: [{when: "true", text: Grow the file system.}]
steps:
  - ensure:
      labels:
        rename: {squad: team}
        remove: ${params.drop}
        default: {env: dev}
        set: "${merge(merge(inherited, params.extra), {'owner': params.owner})}"
      tags.items: {add: [web], remove: [old]}
    notices: [{when: "'owner' in edited", text: "${ref.id} has a new owner."}]
  - ensure:
      metadata.items: {set: {token: "${params.token}", note: "$${kept}"}}
  - target: ${boot.selfLink}
    kind: compute.disk
    require: [{that: target.sizeGb <= params.size, message: it is larger, otherwise: skip}]
    ensure:
      labels: {replace: "${inherited}"}
  - when: "!target.machineType.endsWith('/e2-small')"
    call: compute.instances.setMachineType
    version: v1
    args: {instance: "${ref.id}"}
    body: {machineType: "${ref.parent}/machineTypes/e2-small"}
    done: target.machineType.endsWith('/e2-small')
    stopped: true
    downtime: true
    undo:
      call: setMachineType
      body: {machineType: "${before.machineType}"}
      done: target.machineType == before.machineType
