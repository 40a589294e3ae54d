"""The experiments on words: how they arise, what form they take and what they do to a hearer."""
