# Cases for playbook.yaml. `fixer test` runs each in a sandbox, then checks that a second run changes nothing.
version: 1
cases:
  - name: labels a disk that has no owner, and leaves one that has
    given:
      //compute.googleapis.com/projects/acme/zones/us-central1-a/disks/orphan:
        labels: {env: prod}
      //compute.googleapis.com/projects/acme/zones/us-central1-a/disks/owned:
        labels: {owner: ana}
    params: {owner: platform}
    expect:
      outcomes: {orphan: fixed, owned: unchanged}
      requests: [compute.disks.setLabels]
      state:
        orphan:
          labels: {env: prod, owner: platform}
