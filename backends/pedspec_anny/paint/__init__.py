"""The atlas: face, fabrics, seams and folds."""
