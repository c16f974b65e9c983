version: 1
name: playbook
summary: Give every disk that has no owner one.
example: fixer run playbook.yaml --project acme-prod --set owner=platform
params:
  owner: {default: unassigned, help: The owner label's value.}
select:
  kind: compute.disk # `fixer kinds` lists more, and any API collection with a get method works too
  where: resource.sizeGb >= 10 # CEL; leave it out to take them all
steps:
  - ensure:
      labels: # or any other field that the kind can write
        default: # also: set, remove, rename, replace
          owner: ${params.owner}
