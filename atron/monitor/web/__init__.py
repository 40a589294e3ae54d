"""The page of a run: live, replayed, or as a report."""
