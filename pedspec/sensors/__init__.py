"""Camera and LiDAR models, and labels from geometry."""
