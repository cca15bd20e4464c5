"""A spinning LiDAR's scans."""
