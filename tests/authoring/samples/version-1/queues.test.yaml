version: 1
cases:
  - name: uses the team's kind
    given:
      //cloudtasks.googleapis.com/projects/acme/locations/us-east1/queues/mail: {retryConfig: {maxAttempts: 100}}
    location: us-east1
    expect:
      requests: [{call: queues.patch, resource: mail, args: {updateMask: retryConfig.maxAttempts}}]
      warnings: [Tasks that are waiting]
