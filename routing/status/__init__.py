"""How the fleet is doing: who is at work, what waits, and whether Redis is set up safely."""
