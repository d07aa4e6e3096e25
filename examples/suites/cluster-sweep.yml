# Finds a cluster's peak bandwidth and peak operations a second. Concurrency is the total over all agents:
#   weft suite cluster-sweep.yml --agents 'client{1...10}:7761'
# The keys come from CLUSTER_ACCESS_KEY and CLUSTER_SECRET_KEY.
name: cluster-sweep
cycles: 1

targets:
  - name: cluster
    host: node{1...8}.cluster.example:9000
    bucket: weft-sweep

cases:
  - operations: [put, get]
    sizes: [256KiB, 1MiB, 5MiB, 10MiB, 32MiB, 64MiB]
    concurrency: [128, 256, 512, 1024, 2048, 4096, 8192]
    duration: 2m
    objects: 16384
    # One request for each worker, whatever the size.
    multipart: false
