"""The calls, in this process or on a server, and sessions that carry their state."""
