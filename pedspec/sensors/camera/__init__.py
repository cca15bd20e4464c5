"""From a renderer's light to a camera's finished picture."""
