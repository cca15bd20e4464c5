"""What a change of spec or machine would do: `diff` of specs, `ci` and `--locked`."""
