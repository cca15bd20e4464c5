"""StyleGAN2 in plain torch: the networks, their checkpoints, and fast inference."""
