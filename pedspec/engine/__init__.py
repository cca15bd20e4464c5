"""The commands that take a spec through the planner, the driver and the export."""
