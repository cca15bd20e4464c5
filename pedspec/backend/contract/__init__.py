"""The promises of each kind of backend, as pytest classes for its author to inherit."""
