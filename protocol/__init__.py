"""What world, robots and monitors say to each other."""
