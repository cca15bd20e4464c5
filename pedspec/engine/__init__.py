"""Running a spec: keys, the cache, executors, and the commands that use them."""
