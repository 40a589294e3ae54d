"""Running one society: in this process, or as a process for each robot."""
