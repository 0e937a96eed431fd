"""Faults that users of similar systems meet, one to a test."""
