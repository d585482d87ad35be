from services.fixtures import gemini, model_folder, openai, pauses  # noqa: F401
