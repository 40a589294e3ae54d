"""Each claim about the society, run against its control."""
