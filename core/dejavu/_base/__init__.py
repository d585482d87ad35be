"""What everything else stands on: the environment, the model of a session, text, times and files."""
