"""What every part of Atron rests on: errors, files, settings, random numbers and compiling."""
