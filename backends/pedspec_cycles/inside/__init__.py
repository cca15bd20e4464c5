"""What runs inside Blender's process. It may be another Python, so it imports only bpy, numpy and itself."""
