"""KITTI's object format."""
