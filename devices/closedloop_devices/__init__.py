"""Cameras, lights, TTL lines and temperature plates. Each has settings that open it, and knows nothing of protocols."""
