"""What a session did, and what a period held. The facts are read from the transcripts once, without a model."""
