"""The virtual larva, with its camera and light. It shares no code with the estimators that it tests."""
