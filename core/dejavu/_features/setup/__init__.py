"""Setting dejavu up and keeping it well: the doctor, the skill, the daemon, updates and the demo."""
