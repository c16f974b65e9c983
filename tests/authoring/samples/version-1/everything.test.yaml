version: 1
given:
  //compute.googleapis.com/projects/acme/zones/us-east1-b/disks/root:
    sizeGb: 10
    labels: {cost-center: "7", other: x}
  //compute.googleapis.com/projects/acme/zones/us-east1-b/instances/web:
    disks: [{source: root, boot: true}]
    labels: {squad: ml, tmp: x, env: prod}
    tags: {items: [old]}
cases:
  - name: does it all
    project: acme
    kind: compute.instance
    where: ref.id == 'web'
    params: {owner: ana}
    expect:
      outcomes: {web: fixed, root: fixed}
      requests:
        - setLabels
        - {call: setTags, body: {items: [web]}}
        - {call: setMetadata, body: {items: [{key: note, value: "${kept}"}, {key: token, value: s3cret-token}]}}
        - disks.setLabels
        - stop
        - setMachineType
        - start
      state:
        web:
          labels: {team: ml, env: prod, owner: ana, code: "001", cost-center: "7"}
          machineType: projects/acme/zones/us-east1-b/machineTypes/e2-small
        root: {labels: {cost-center: "7"}}
      warnings: [web has a new owner., This is a sample.]
  - name: reports a refusal
    resources: [web]
    params: {owner: bo}
    faults: [{effect: denied, call: instances.setLabels, times: 1}]
    undo: false
    expect:
      outcomes: {web: {outcome: failed, reason: "403"}, root: skipped}
  - name: refuses bad input
    params: {owner: bo, size: 0}
    expect: {error: size must be above 0}
