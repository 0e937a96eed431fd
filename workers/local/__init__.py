"""A whole fleet on one machine, for `outrider up`, the demo and the tests."""
