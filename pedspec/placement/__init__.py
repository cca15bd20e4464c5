"""Plan to layout: standing a frame's people in a street, where the rig labels them."""
