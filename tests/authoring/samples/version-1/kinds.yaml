version: 1
kinds:
  cloudtasks.queue:
    version: v2
    collections: {cloudtasks.projects.locations.queues: projects/*/locations/*/queues/*}
    listing: {method: list, whole: true}
    labels: null
    permissions: cloudtasks.queues
    update: {method: patch}
    fields:
      retryConfig: {notice: Tasks that are waiting take the new settings.}
