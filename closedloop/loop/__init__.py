"""The real-time processes: the loop, the supervisor that records and guards it, and the caller's handle on both."""
