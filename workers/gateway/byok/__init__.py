"""The routes under `/byok`, which devices call."""
