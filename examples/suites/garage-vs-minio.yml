# Garage against MinIO, one request at a time: many tiny objects, then a few large ones.
# The keys come from GARAGE_ACCESS_KEY, GARAGE_SECRET_KEY, MINIO_ACCESS_KEY and MINIO_SECRET_KEY.
# Both buckets must allow anonymous reads. bench/garage-vs-minio.mjs sets all of this up on one machine.
name: garage-vs-minio
cycles: 5

targets:
  - name: garage
    host: 127.0.0.1:3900
    region: garage
    bucket: weft-public
    # Garage serves public objects on its web port, and takes the bucket from the host name.
    public-url: http://weft-public.web.garage.localhost:3902
    public-address: 127.0.0.1
  - name: minio
    host: 127.0.0.1:9000
    bucket: weft-public
    public-url: http://127.0.0.1:9000/weft-public

cases:
  - operations: [put, get, delete]
    downloads: [signed, anonymous]
    sizes: 57B
    concurrency: 1
    count: 1000
    multipart: false

  - operations: [put, get, delete]
    downloads: [signed, anonymous]
    sizes: 100MiB
    concurrency: 1
    count: 10
    # A multipart upload would have several requests in flight.
    multipart: false
