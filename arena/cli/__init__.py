"""The `arena` command. Modules import what they need inside each command, so it starts fast."""
