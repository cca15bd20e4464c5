"""What is worked out once a machine from `anny`'s data: body shapes, and the skin that clothes leave in view."""
