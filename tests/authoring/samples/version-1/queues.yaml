version: 1
name: queues
select: {kind: cloudtasks.queue}
steps:
  - ensure:
      retryConfig.maxAttempts: 5
