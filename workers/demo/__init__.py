"""`outrider demo`: a real fleet, simulated machines, and scenes that check what they show."""
