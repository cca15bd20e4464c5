"""The geometry of clothes, hair and bags, cut to each body."""
