"""Calibration files, as sensors. `validate` reads them, so nothing here imports numpy."""
