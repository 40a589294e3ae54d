"""What world, robots and monitors say to each other. Imports nothing else of Atron."""
