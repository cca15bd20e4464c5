"""Control over what a generator draws: the annotator, the directions in latent space, and the move into a cell."""
