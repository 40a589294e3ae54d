"""What can be measured of a society from its public records."""
