"""The world as a process: its sockets, its robots' sessions, its feed and its journal."""
