"""`atron play`: a person in the browser as a robot, with a robot's key and nothing more."""
