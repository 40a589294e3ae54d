"""The observer: log, measures, page and report. It knows only the public feed."""
