// Package replicas tests storage in a bucket, replicas and fail-over, with real processes and a real S3 server.
package replicas
