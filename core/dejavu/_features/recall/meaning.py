"""Re-ranking the best sessions by meaning, where the user has chosen a local model."""

from __future__ import annotations

from dejavu._base.environment import Environment
from dejavu._base.errors import DejavuError
from dejavu._features.memory.provider import local_model_folder
from dejavu._features.recall.local import Rated

_SESSIONS, _PASSAGES, _REACH_BYTES = 10, 3, 200
#: What a cosine counts for beside the score from words.
_WEIGHT = 1


def rerank(env: Environment, description: str, ranked: list[Rated]) -> None:
    """Raise the scores of the first sessions by how much closer in meaning each is than the farthest of them."""
    try:
        folder = local_model_folder(env) if len(ranked) > 1 else ""
        if not folder:
            return
        from dejavu._services.local_model import LocalEmbedder
        from dejavu._services.vectors import closest

        embed, runs = LocalEmbedder(env, folder).embed_query, []
        for dialogue in (rated.dialogue for rated in ranked[:_SESSIONS]):
            texts = (dialogue.around(middle, _REACH_BYTES) for _, middle in dialogue.passages[:_PASSAGES])
            runs.append(b"".join(map(embed, texts)))
        cosines = closest(embed(description), runs)
    except DejavuError as error:
        env.warn(f"not re-ranked by meaning: {error}")
        return
    for rated, cosine in zip(ranked, cosines, strict=False):
        rated.score += _WEIGHT * (cosine - min(cosines))
