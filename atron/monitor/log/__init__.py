"""A run's public log: a header, then a record for every tick (docs/log.md)."""

from atron.monitor.log.files import NAME, Log, LogWriter, encode, gap, header, scenario_at

__all__ = ["NAME", "Log", "LogWriter", "encode", "gap", "header", "scenario_at"]
