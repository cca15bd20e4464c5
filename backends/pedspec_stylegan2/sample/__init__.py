"""`textures sample`: sheets of faces and of pedestrians, and the pedestrians as glTF."""
