# The curated kinds. fixer/gcp/kinds.py and fields.py describe the keys; whatever the discovery document says
# (paths, the mask's position, request ids, the style of operation) is read from there.
version: 1
kinds:
  compute.disk:
    version: v1
    collections:
      compute.disks: projects/*/zones/*/disks/*
      compute.regionDisks: projects/*/regions/*/disks/*
    listing: &aggregated {method: aggregatedList, whole: true}
    owners: users
    permissions: compute.disks
    fields:
      labels: &set-labels {method: setLabels, token: labelFingerprint}
      sizeGb: {method: resize, final: a disk cannot shrink}
      resourcePolicies: {add: addResourcePolicies, remove: removeResourcePolicies}
  compute.instance:
    version: v1
    collections: {compute.instances: projects/*/zones/*/instances/*}
    listing: *aggregated
    power: {field: status, running: RUNNING, stopped: TERMINATED}
    permissions: compute.instances
    fields:
      labels: *set-labels
      metadata.items: {method: setMetadata, root: metadata, token: metadata.fingerprint, key: key, value: value, secret: true}
      tags.items: {method: setTags, root: tags, token: tags.fingerprint}
      scheduling: {method: setScheduling, root: scheduling, whole: true, stopped: true}
      guestAccelerators: {method: setMachineResources, stopped: true}
  compute.snapshot:
    version: v1
    collections: {compute.snapshots: projects/*/global/snapshots/*}
    listing: &whole {whole: true}
    permissions: compute.snapshots
    fields: &labels-only {labels: *set-labels}

  notebooks.instance:
    version: v2
    collections: {notebooks.projects.locations.instances: projects/*/locations/*/instances/*}
    listing: &anywhere {any_location: true}
    power: {field: state, running: ACTIVE, stopped: STOPPED}
    permissions: notebooks.instances
    update: {}
    fields:
      labels:
        removal: send-empty
        protected: [consumer-project-id, consumer-project-number, notebooks-product, resource-name]
      gceSetup.metadata:
        removal: send-empty
        secret: true
        protected_by: gceSetup.systemMetadata
        protected: [
          agent-health-check-interval-seconds, agent-health-check-path, container, cos-update-strategy,
          custom-container-image, custom-container-payload, data-disk-uri, dataproc-allow-custom-clusters,
          dataproc-cluster-name, dataproc-configs, dataproc-default-subnet, dataproc-locations-list,
          dataproc-machine-types-list, dataproc-notebooks-url, dataproc-region, dataproc-service-account,
          disable-check-xsrf, disable-swap-binaries, enable-euc, enable-oslogin, euc-enabled, framework,
          generate-diagnostics-bucket, generate-diagnostics-file, generate-diagnostics-options, google-logging-enabled,
          image-url, installed-extensions, instance-region, last_updated_diagnostic, last_updated_diagnostics,
          notebooks-api, notebooks-api-version, notebooks-examples-location, notebooks-location, proxy-backend-id,
          proxy-byoid-url, proxy-mode, proxy-registration-url, proxy-status, proxy-url, proxy-user-mail,
          report-container-health, report-event-url, report-system-health, report-system-status, resource-url,
          restriction, service-account-mode, shutdown-script, title, use-collaborative, user-data, version]
      gceSetup.tags: {protected: [deeplearning-vm, notebook-instance]}
      gceSetup.disablePublicIp: {final: a public IP cannot be given back}
      disableProxyAccess: {final: proxy access cannot be given back}
      gceSetup.machineType: &stopped {stopped: true}
      gceSetup.acceleratorConfigs: *stopped
      gceSetup.shieldedInstanceConfig: *stopped
      gceSetup.containerImage: *stopped
  notebooks.runtime:
    version: v1
    collections: {notebooks.projects.locations.runtimes: projects/*/locations/*/runtimes/*}
    listing: *anywhere
    permissions: notebooks.runtimes
    update: {max_count: 32}
    notice: >-
      Google retired managed notebooks (runtimes) in March 2026, so this API may no longer answer.
      For Workbench, use `fixer run labels --kind notebooks.instance`.

  pubsublite.topic:
    version: v1
    collections: {pubsublite.admin.projects.locations.topics: projects/*/locations/*/topics/*}
    host: "{region}-pubsublite.googleapis.com"
    labels: null
    permissions: pubsublite.topics
    update: {}
    fields:
      partitionConfig.count: {final: the partition count can only grow}
  pubsublite.reservation:
    version: v1
    collections: {pubsublite.admin.projects.locations.reservations: projects/*/locations/*/reservations/*}
    host: "{region}-pubsublite.googleapis.com"
    labels: null
    permissions: pubsublite.reservations
    update: {}

  compute.image:
    version: v1
    collections: {compute.images: projects/*/global/images/*}
    listing: *whole
    permissions: compute.images
    fields: *labels-only
  storage.bucket:
    version: v1
    collections: {storage.buckets: projects/_/buckets/*}
    permissions: storage.buckets
    update: {merges: true, removal: send-null, token: metageneration, token_in: ifMetagenerationMatch}
  bigquery.dataset:
    version: v2
    collections: {bigquery.datasets: projects/*/datasets/*}
    read_args: {accessPolicyVersion: 3}
    listing: {id: datasetReference.datasetId}
    permissions: bigquery.datasets
    update: {merges: true, removal: send-null, token: etag, token_in: If-Match, args: {updateMode: UPDATE_METADATA}}
    fields:
      access: {args: {updateMode: UPDATE_ACL, accessPolicyVersion: 3}}
  pubsub.topic:
    version: v1
    collections: {pubsub.projects.topics: projects/*/topics/*}
    permissions: pubsub.topics
    update: {}
  pubsub.subscription:
    version: v1
    collections: {pubsub.projects.subscriptions: projects/*/subscriptions/*}
    permissions: pubsub.subscriptions
    update: {}
  run.service:
    version: v2
    collections: {run.projects.locations.services: projects/*/locations/*/services/*}
    listing: {locations: run.projects.locations.list}
    permissions: run.services
    update: {token: etag}
    fields:
      template: {notice: Changing a service's template deploys a new revision.}
