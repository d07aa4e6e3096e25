# Compares storage providers: uploads and downloads over four sizes and three thread counts, then metadata operations.
# Each target's keys come from <NAME>_ACCESS_KEY and <NAME>_SECRET_KEY, such as NORTH_ACCESS_KEY.
# It runs for 14 hours a target and moves terabytes, which providers charge for: start with --dry-run.
name: providers
cycles: 7

targets:
  - name: north
    host: s3.north.example
    tls: true
    bucket: weft-providers
  - name: south
    host: s3.south.example
    tls: true
    bucket: weft-providers

cases:
  - operations: [put, get]
    sizes: [256KiB, 5MiB, 50MiB, 100MiB]
    concurrency: [1, 5, 10]
    duration: 5m
    objects: 250

  - operations: [list, delete]
    sizes: 1KiB
    concurrency: 10
    count: 100000
    cycles: 1

  - operations: stat
    sizes: 1KiB
    concurrency: 10
    count: 50000
    cycles: 1
