"""Cameras and lights. Each has settings that open it, and knows nothing of protocols."""
