"""Labels, from the triangles that the sensors saw."""
