from services.fixtures import openai, pauses  # noqa: F401
