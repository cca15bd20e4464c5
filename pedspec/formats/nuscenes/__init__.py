"""The nuScenes format."""
