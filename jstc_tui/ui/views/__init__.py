"""What the session looks like: functions from its state to rows of styled text, for the TUI and the line mode."""
