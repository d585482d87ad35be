from services.fixtures import jev, model_folder, pauses  # noqa: F401
