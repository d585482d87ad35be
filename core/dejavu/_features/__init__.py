"""One package for each thing that dejavu does. The front ends call these."""
