# What is known of the Google provider, by resource type. knowledge.py describes the keys, and docs/terraform.md
# the variables of the expressions.
version: 1

# Replacements of these are listed before any others.
holds_data: [
  google_alloydb_cluster, google_artifact_registry_repository, google_bigquery_dataset, google_bigquery_table,
  google_bigtable_instance, google_bigtable_table, google_compute_disk, google_compute_instance,
  google_compute_instance_from_template, google_compute_region_disk, google_container_cluster,
  google_filestore_instance, google_firestore_database, google_kms_crypto_key, google_notebooks_instance,
  google_notebooks_runtime, google_project, google_pubsub_lite_topic, google_pubsub_subscription, google_redis_instance,
  google_secret_manager_secret, google_spanner_database, google_spanner_instance, google_sql_database,
  google_sql_database_instance, google_storage_bucket, google_workbench_instance]

# The API's field that tells a resource from a later one of the same name, and the attribute that holds it.
identity:
  google_compute_instance: {id: instance_id}
  google_compute_disk: {id: disk_id}

perpetual:
  google_workbench_instance: {attribute: "gce_setup[0].metadata", kind: notebooks.instance, field: gceSetup.metadata}

hidden:
  google_workbench_instance:
    - when: >-
        actions == ['update'] && before.?state.orValue('') == 'STOPPED'
        && before.?desired_state.orValue('') != 'STOPPED' && after.?desired_state.orValue('ACTIVE') == 'ACTIVE'
      text: the instance is stopped, and apply will start it although the plan does not show that
      notes:
        - >-
          To keep it stopped, set desired_state = "STOPPED", or leave Terraform nothing to update.
          ignore_changes on desired_state does not prevent the start.
      run:
        when: >-
          after.?gce_setup[?0].?metadata.orValue({}).exists(k,
            before.?gce_setup[?0].?metadata[?k].orValue('') != after.gce_setup[0].metadata[k])
        playbook: workbench-metadata
        resource: ${before.id}
        set:
          metadata: >-
            ${pick(after.gce_setup[0].metadata, after.gce_setup[0].metadata.filter(k,
              before.?gce_setup[?0].?metadata[?k].orValue('') != after.gce_setup[0].metadata[k]))}

  google_pubsub_lite_topic:
    - when: >-
        'create' in actions && !('zone' in unknown) && after.?zone.orValue('') == ''
        && (after.?region.orValue('') != '' || 'region' in unknown)
      text: >-
        the topic has a region and no zone, but the provider cannot make a regional topic: apply fails with
        "Cannot determine zone" or, if the provider has a zone, silently makes a zonal topic
      notes: &outside
        - Take the topic out of the configuration, apply its reservation, and create the topic with fixer.
      run: &regional
        playbook: pubsublite-regional-topic
        resource: projects/${after.project}/locations/${after.region}/topics/${after.name}
        set:
          reservation: ${after.?reservation_config[?0].?throughput_reservation.orValue(null)}
          partitions: ${after.?partition_config[?0].?count.orValue(null)}
          publish_mib: ${after.?partition_config[?0].?capacity[?0].?publish_mib_per_sec.orValue(null)}
          subscribe_mib: ${after.?partition_config[?0].?capacity[?0].?subscribe_mib_per_sec.orValue(null)}
          retention_gib: >-
            ${(int(after.?retention_config[?0].?per_partition_bytes.orValue('32212254720')) + 1073741823) / 1073741824}
          retention_period: ${after.?retention_config[?0].?period.orValue(null)}
    - when: >-
        'create' in actions && after.?zone.orValue('').matches('^[a-z]+-[a-z]+[0-9]+$')
        && (provider_major == null || provider_major >= 6)
      text: >-
        the topic's zone is a region. That works up to provider 5.33, but in 6.49 and 7.33 apply fails with
        "invalid zone, unable to infer region from zone"
      notes: *outside
      run:
        <<: *regional
        resource: projects/${after.project}/locations/${after.zone}/topics/${after.name}
    - when: >-
        actions == ['update'] && before.?id.orValue('').matches('/locations/[a-z]+-[a-z]+[0-9]+/')
        && (after.?zone.orValue('') == '' || provider_major == null || provider_major >= 6)
      text: the topic is regional, and the provider fails when it updates one
      notes:
        - Take the topic out of the configuration, and out of the state with `terraform state rm`, which keeps it.

  google_notebooks_runtime:
    - when: >-
        after.?virtual_machine[?0].?virtual_machine_config[?0].?labels.orValue({}).exists(k, !k.startsWith('goog-')
          && !(k in after.?labels.orValue({})) && !(k in after.?effective_labels.orValue({})))
      text: the plan has labels on the runtime's VM only, where the console does not look for them
      notes:
        - >-
          Once the runtime exists, fixer can copy them up. Providers up to 5.0 cannot see the runtime's own labels,
          so with those this verdict stays. From 5.25 you can set top-level labels instead.
      run:
        playbook: runtime-labels
        resource: projects/${after.project}/locations/${after.location}/runtimes/${after.name}
