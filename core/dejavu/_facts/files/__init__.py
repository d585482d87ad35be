"""What sessions did to the text of files, step by step, and the text that this adds up to."""
