"""`pedspec diff`: what differs between two specs or two datasets, and why."""
