"""What a user does: run a protocol, track a recording, see the demo."""
