# The curated kinds. docs/kinds.md describes the keys; whatever the discovery document says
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
  compute.image:
    version: v1
    collections: {compute.images: projects/*/global/images/*}
    listing: *whole
    permissions: compute.images
    fields: *labels-only
  compute.machineImage:
    version: v1
    collections: {compute.machineImages: projects/*/global/machineImages/*}
    listing: *whole
    permissions: compute.machineImages
    fields: *labels-only
  compute.instantSnapshot:
    version: v1
    collections:
      compute.instantSnapshots: projects/*/zones/*/instantSnapshots/*
      compute.regionInstantSnapshots: projects/*/regions/*/instantSnapshots/*
    listing: &all-scopes {method: aggregatedList, args: {includeAllScopes: true}, whole: true}
    permissions: compute.instantSnapshots
    fields: *labels-only
  compute.address:
    version: v1
    collections:
      compute.addresses: projects/*/regions/*/addresses/*
      compute.globalAddresses: projects/*/global/addresses/*
    listing: *all-scopes
    permissions: compute.addresses
    fields: *labels-only
  compute.forwardingRule:
    version: v1
    collections:
      compute.forwardingRules: projects/*/regions/*/forwardingRules/*
      compute.globalForwardingRules: projects/*/global/forwardingRules/*
    listing: *all-scopes
    permissions: compute.forwardingRules
    fields: *labels-only
  compute.securityPolicy:
    version: v1
    collections:
      compute.securityPolicies: projects/*/global/securityPolicies/*
      compute.regionSecurityPolicies: projects/*/regions/*/securityPolicies/*
    listing: *all-scopes
    permissions: compute.securityPolicies
    fields: *labels-only
  compute.vpnTunnel:
    version: v1
    collections: {compute.vpnTunnels: projects/*/regions/*/vpnTunnels/*}
    listing: *aggregated
    permissions: compute.vpnTunnels
    fields: *labels-only
  compute.vpnGateway:
    version: v1
    collections: {compute.vpnGateways: projects/*/regions/*/vpnGateways/*}
    listing: *aggregated
    permissions: compute.vpnGateways
    fields: *labels-only
  compute.targetVpnGateway:
    version: v1
    collections: {compute.targetVpnGateways: projects/*/regions/*/targetVpnGateways/*}
    listing: *aggregated
    permissions: compute.targetVpnGateways
    fields: *labels-only
  compute.externalVpnGateway:
    version: v1
    collections: {compute.externalVpnGateways: projects/*/global/externalVpnGateways/*}
    listing: *whole
    permissions: compute.externalVpnGateways
    fields: *labels-only
  compute.interconnect:
    version: v1
    collections: {compute.interconnects: projects/*/global/interconnects/*}
    listing: *whole
    permissions: compute.interconnects
    fields: *labels-only
  compute.interconnectAttachment:
    version: v1
    collections: {compute.interconnectAttachments: projects/*/regions/*/interconnectAttachments/*}
    listing: *aggregated
    permissions: compute.interconnectAttachments
    fields: *labels-only
  compute.network:
    version: v1
    collections: {compute.networks: projects/*/global/networks/*}
    listing: *whole
    labels: null
    permissions: compute.networks
    update: &merge-patch {merges: true, removal: send-null}
  compute.subnetwork:
    version: v1
    collections: {compute.subnetworks: projects/*/regions/*/subnetworks/*}
    listing: *aggregated
    labels: null
    permissions: compute.subnetworks
    update: {<<: *merge-patch, token: fingerprint, alone: true}
    fields:
      privateIpGoogleAccess: {method: setPrivateIpGoogleAccess, token: null}
      ipCidrRange: {method: expandIpCidrRange, token: null, final: a range cannot shrink}
  compute.firewall:
    version: v1
    collections: {compute.firewalls: projects/*/global/firewalls/*}
    listing: *whole
    labels: null
    permissions: compute.firewalls
    update: *merge-patch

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
    in_all: false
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

  storage.bucket:
    version: v1
    collections: {storage.buckets: projects/_/buckets/*}
    listing: *whole
    permissions: storage.buckets
    update: {<<: *merge-patch, token: metageneration, token_in: ifMetagenerationMatch}
    fields:
      acl: &unread {refused: "a plain read leaves its entries out, so a write would drop them"}
      defaultObjectAcl: *unread
  bigquery.dataset:
    version: v2
    collections: {bigquery.datasets: projects/*/datasets/*}
    read_args: {accessPolicyVersion: 3}
    listing: {id: datasetReference.datasetId}
    permissions: bigquery.datasets
    update: {<<: *merge-patch, token: etag, token_in: If-Match, args: {updateMode: UPDATE_METADATA}}
    fields:
      access: {args: {updateMode: UPDATE_ACL, accessPolicyVersion: 3}}
  bigquery.table:
    version: v2
    collections: {bigquery.tables: projects/*/datasets/*/tables/*}
    listing: {parent: bigquery.dataset, id: tableReference.tableId}
    permissions: bigquery.tables
    update: {<<: *merge-patch, token: etag, token_in: If-Match}
  pubsub.topic:
    version: v1
    collections: {pubsub.projects.topics: projects/*/topics/*}
    listing: *whole
    permissions: pubsub.topics
    update: {top_level: true}
  pubsub.subscription:
    version: v1
    collections: {pubsub.projects.subscriptions: projects/*/subscriptions/*}
    listing: *whole
    permissions: pubsub.subscriptions
    update: {top_level: true}
  dataproc.cluster:
    version: v1
    collections: {dataproc.projects.regions.clusters: projects/*/regions/*/clusters/*}
    listing: {id: clusterName, locations: compute.regions.list, extra_locations: [global]}
    permissions: dataproc.clusters
    update: {max_count: 32}
  composer.environment:
    version: v1
    collections: {composer.projects.locations.environments: projects/*/locations/*/environments/*}
    listing: {locations: compute.regions.list}
    permissions: composer.environments
    update: {alone: true, max_bytes: 128, notice: Composer updates the environment; that takes minutes and can restart Airflow.}
    fields:
      labels: &by-key {merges: true, removal: mask}
      config.softwareConfig.pypiPackages: *by-key
      config.softwareConfig.airflowConfigOverrides: *by-key

  sql.instance:
    version: v1
    collections: {sql.instances: projects/*/instances/*}
    service: sqladmin.googleapis.com
    labels: settings.userLabels
    permissions: cloudsql.instances
    update: *merge-patch
    fields:
      # Not a `token`: Google does not promise that a patch checks it, so the instance is read before each write.
      settings: {repeats: [settings.settingsVersion]}
      settings.tier: &restarts {notice: Cloud SQL may restart the instance for this change.}
      settings.databaseFlags: {<<: *restarts, key: name, value: value}
      settings.dataDiskSizeGb: {final: a disk cannot shrink}
  spanner.instance:
    version: v1
    collections: {spanner.projects.instances: projects/*/instances/*}
    permissions: spanner.instances
    update: {}
  bigtable.instance:
    version: v2
    collections: {bigtableadmin.projects.instances: projects/*/instances/*}
    permissions: bigtable.instances
    update: {method: partialUpdateInstance}
  alloydb.cluster:
    version: v1
    collections: {alloydb.projects.locations.clusters: projects/*/locations/*/clusters/*}
    listing: *anywhere
    permissions: alloydb.clusters
    update: &etag {token: etag}
  alloydb.instance:
    version: v1
    collections: {alloydb.projects.locations.clusters.instances: projects/*/locations/*/clusters/*/instances/*}
    listing: {parent: alloydb.cluster}
    permissions: alloydb.instances
    update: *etag
  redis.instance:
    version: v1
    collections: {redis.projects.locations.instances: projects/*/locations/*/instances/*}
    listing: *anywhere
    permissions: redis.instances
    update: {}
  file.instance:
    version: v1
    collections: {file.projects.locations.instances: projects/*/locations/*/instances/*}
    listing: *anywhere
    permissions: file.instances
    update: *etag
  file.backup:
    version: v1
    collections: {file.projects.locations.backups: projects/*/locations/*/backups/*}
    listing: *anywhere
    permissions: file.backups
    update: {}

  container.cluster:
    version: v1
    collections: {container.projects.locations.clusters: projects/*/locations/*/clusters/*}
    aliases: [projects/*/zones/*/clusters/*]
    listing: *anywhere
    labels: resourceLabels
    permissions: container.clusters
    fields:
      resourceLabels:
        method: setResourceLabels
        token: labelFingerprint
        notice: GKE copies a cluster's labels to its VMs and disks.
  run.service:
    version: v2
    collections: {run.projects.locations.services: projects/*/locations/*/services/*}
    permissions: run.services
    update: *etag
    fields:
      labels: {notice: Cloud Run may deploy a new revision for a change of labels.}
      template: {notice: Changing a service's template deploys a new revision.}
  run.job:
    version: v2
    collections: {run.projects.locations.jobs: projects/*/locations/*/jobs/*}
    permissions: run.jobs
    update: {token: etag, whole: true}
  cloudfunctions.function:
    version: v2
    collections: {cloudfunctions.projects.locations.functions: projects/*/locations/*/functions/*}
    listing: *anywhere
    permissions: cloudfunctions.functions
    update: {notice: Cloud Functions may build and deploy the function again for any change.}
  workflows.workflow:
    version: v1
    collections: {workflows.projects.locations.workflows: projects/*/locations/*/workflows/*}
    permissions: workflows.workflows
    update: {notice: Workflows may create a new revision for any change.}
  artifactregistry.repository:
    version: v1
    collections: {artifactregistry.projects.locations.repositories: projects/*/locations/*/repositories/*}
    permissions: artifactregistry.repositories
    update: {}
  aiplatform.endpoint:
    version: v1
    collections: {aiplatform.projects.locations.endpoints: projects/*/locations/*/endpoints/*}
    host: &vertex "{region}-aiplatform.googleapis.com"
    permissions: aiplatform.endpoints
    update: *etag
  aiplatform.dataset:
    version: v1
    collections: {aiplatform.projects.locations.datasets: projects/*/locations/*/datasets/*}
    host: *vertex
    permissions: aiplatform.datasets
    update: *etag

  secretmanager.secret:
    version: v1
    collections: {secretmanager.projects.secrets: projects/*/secrets/*}
    listing: *whole
    permissions: secretmanager.secrets
    update: &secret {token: etag, max_bytes: 128}
  secretmanager.regionalSecret:
    version: v1
    collections: {secretmanager.projects.locations.secrets: projects/*/locations/*/secrets/*}
    host: "secretmanager.{region}.rep.googleapis.com"
    permissions: secretmanager.secrets
    update: *secret
  cloudkms.cryptoKey:
    version: v1
    collections: {cloudkms.projects.locations.keyRings.cryptoKeys: projects/*/locations/*/keyRings/*/cryptoKeys/*}
    permissions: cloudkms.cryptoKeys
    update: {}
  certificatemanager.certificate:
    version: v1
    collections: {certificatemanager.projects.locations.certificates: projects/*/locations/*/certificates/*}
    listing: *anywhere
    permissions: certificatemanager.certs
    update: {}
  certificatemanager.certificateMap:
    version: v1
    collections: {certificatemanager.projects.locations.certificateMaps: projects/*/locations/*/certificateMaps/*}
    listing: *anywhere
    permissions: certificatemanager.certmaps
    update: {}
  dns.managedZone:
    version: v1
    collections: {dns.managedZones: projects/*/managedZones/*}
    permissions: dns.managedZones
    update: *merge-patch
  cloudresourcemanager.project:
    version: v3
    collections: {cloudresourcemanager.projects: projects/*}
    listing: {method: get, whole: true}
    permissions: resourcemanager.projects
    update: *etag
