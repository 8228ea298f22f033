"""What the processes share through Redis. Without a REDIS_URL, each keeps its own."""
