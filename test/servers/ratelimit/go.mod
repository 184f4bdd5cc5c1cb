module ratelimit

go 1.27.3

require github.com/envoyproxy/ratelimit v1.4.1-0.20260122083618-3fb702589d36 // indirect
