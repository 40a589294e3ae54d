"""The owner's view of one mind: a page that follows a robot's home (docs/mind-view.md)."""
