"""What each task's result depends on, and so what reruns."""
