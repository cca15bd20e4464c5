"""The steps of laying out a street: its roads, the plots beside them, furniture, vehicles and zones."""
