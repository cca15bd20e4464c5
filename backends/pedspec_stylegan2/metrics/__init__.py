"""`textures metrics`: how near a generator's textures are to reference ones, flat and on a head."""
