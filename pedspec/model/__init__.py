"""The values that pass from step to step: spec, plan, scene, frame and dataset."""
