"""The tokens that their issuers made recognisable: a fixed opening, then a known alphabet and length."""

from typing import NamedTuple


class Shape(NamedTuple):
    kind: str
    """Part of the JSON output, so never renamed."""
    anchor: bytes
    """What every such token starts with. Finding this is far quicker than running the pattern."""
    opening: str
    """The rest of the public part, as a regular expression."""
    body: str
    """The random part, as a regular expression."""


_ALNUM = "[A-Za-z0-9]"
_URLSAFE = "[A-Za-z0-9_-]"
_BASE64 = "[A-Za-z0-9+/]"
#: What follows a JSON web token's `eyJ`.
_JWT = _URLSAFE + r"{10,2000}+\.eyJ" + _URLSAFE + r"{7,}+\." + _URLSAFE + "{20,}"

# Of shapes that share an anchor, the first to match wins.
SHAPES = (
    Shape("anthropic-key", b"sk-", r"ant-(?:[a-z]{3,5}\d\d|usr)-", _URLSAFE + "{32,}"),
    Shape("openrouter-key", b"sk-", "or-v1-", "[0-9a-f]{64}"),
    Shape("openai-key", b"sk-", "(?:proj|svcacct|admin)-", _URLSAFE + "{32,}"),
    Shape("openai-key", b"sk-", "", _ALNUM + "{48,}"),
    Shape("api-key", b"sk-", "(?:[a-z]{2,8}-){0,2}", _ALNUM + "{32,}"),
    Shape("github-token", b"gh", r"s_\d{1,20}_eyJ", _JWT),
    Shape("github-token", b"gh", "[pousr]_", _ALNUM + "{36,}"),
    Shape("github-token", b"github_pat_", "", "[A-Za-z0-9_]{60,}"),
    Shape("gitlab-token", b"glpat-", "", _URLSAFE + r"{20,}(?:\.[0-9a-z]{2}\.[0-9a-z]{9})?"),
    Shape("gitlab-token", b"glrt-", "", _URLSAFE + r"{20,}(?:\.[0-9a-z]{2}\.?[0-9a-z]{7,9})?"),
    Shape("gitlab-token", b"gldt-", "", _URLSAFE + "{20,}"),
    Shape("bedrock-key", b"ABSK", "", _BASE64 + "{109,}={0,2}"),
    Shape("bedrock-key", b"bedrock-api-key-", "YmVkcm9jay5hbWF6b25hd3MuY29t", _BASE64 + "{40,}={0,2}"),
    Shape("aws-access-key", b"AKIA", "", "[A-Z0-9]{16}"),
    Shape("aws-access-key", b"ASIA", "", "[A-Z0-9]{16}"),
    Shape("google-api-key", b"AIza", "", _URLSAFE + "{35}"),
    Shape("google-api-key", b"AQ.", "A", _URLSAFE + "{45,}"),
    Shape("google-oauth-secret", b"GOCSPX-", "", _URLSAFE + "{28}"),
    Shape("google-oauth-token", b"ya29.", "", r"(?:[a-z]\.)?" + _URLSAFE + "{40,}"),
    Shape("slack-token", b"xox", r"[abceprs]-(?=\d)", "[A-Za-z0-9-]{20,}"),
    Shape("slack-token", b"xapp-", r"\d-", "[A-Za-z0-9-]{20,}"),
    Shape("slack-webhook", b"https://hooks.slack.com/services/", "", r"T\w+/B\w+/" + _ALNUM + "{20,}"),
    Shape("discord-webhook", b"https://discord.com/api/webhooks/", "", r"\d+/" + _URLSAFE + "{60,}"),
    Shape("stripe-key", b"sk_", "(?:live|test)_", _ALNUM + "{20,}"),
    Shape("stripe-key", b"rk_", "(?:live|test)_", _ALNUM + "{20,}"),
    Shape("stripe-webhook-secret", b"whsec_", "", "[A-Za-z0-9+/]{32,}={0,2}"),
    Shape("npm-token", b"npm_", "", _ALNUM + "{36}"),
    Shape("pypi-token", b"pypi-", "AgE", _URLSAFE + "{50,}"),
    Shape("huggingface-token", b"hf_", "", _ALNUM + "{34,40}"),
    Shape("groq-key", b"gsk_", "", _ALNUM + "{48,}"),
    Shape("xai-key", b"xai-", "", _ALNUM + "{60,}"),
    Shape("perplexity-key", b"pplx-", "", _ALNUM + "{48}"),
    Shape("replicate-token", b"r8_", "", _ALNUM + "{37}"),
    Shape("sendgrid-key", b"SG.", "", _URLSAFE + r"{22}\." + _URLSAFE + "{43}"),
    Shape("digitalocean-token", b"dop_v1_", "", "[0-9a-f]{64}"),
    Shape("docker-token", b"dckr_", "[po]at_", _URLSAFE + "{27,}"),
    Shape("shopify-token", b"shp", "(?:at|ca|pa|ss)_", "[0-9a-fA-F]{32}"),
    Shape("linear-key", b"lin_api_", "", _ALNUM + "{40}"),
    Shape("notion-token", b"ntn_", "", _ALNUM + "{40,}"),
    Shape("supabase-token", b"sbp_", "", "[0-9a-f]{40}"),
    Shape("supabase-token", b"sb_secret_", "", _URLSAFE + "{31,}"),
    Shape("tailscale-key", b"tskey-", "[a-z]+-", "[A-Za-z0-9-]{30,}"),
    Shape("vault-token", b"hvs.", "", _URLSAFE + "{24,}"),
    Shape("age-key", b"AGE-SECRET-KEY-1", "", "[A-Z0-9]{58}"),
    Shape("1password-token", b"ops_eyJ", "", "[A-Za-z0-9+/_-]{250,}={0,3}"),
    Shape("cerebras-key", b"csk-", "", "[a-z0-9]{48}"),
    Shape("databricks-token", b"dapi", "", r"[0-9a-f]{32}(?:-\d)?"),
    Shape("doppler-token", b"dp.", r"(?:pt|ct|sa|st)\.", _ALNUM + "{40,44}"),
    Shape("figma-token", b"figd_", "", _URLSAFE + "{38,}"),
    Shape("grafana-token", b"glsa_", "", _ALNUM + "{32}_[0-9a-fA-F]{8}"),
    Shape("heroku-key", b"HRKU-", "", _URLSAFE + "{60}"),
    Shape("langsmith-key", b"lsv2_", "(?:pt|sk)_", "[0-9a-f]{32}_[0-9a-f]{10}"),
    Shape("neon-key", b"napi_", "", _ALNUM + "{64}"),
    Shape("nvidia-key", b"nvapi-", "", _URLSAFE + "{60,}"),
    Shape("pinecone-key", b"pcsk_", "", _ALNUM + "{5,6}_" + _ALNUM + "{63}"),
    Shape("planetscale-token", b"pscale_", "(?:tkn|pw|oauth)_", _URLSAFE + "{32,}"),
    Shape("postman-key", b"PMAK-", "", "[0-9a-f]{24}-[0-9a-f]{34}"),
    Shape("rubygems-key", b"rubygems_", "", "[0-9a-f]{48}"),
    Shape("sentry-token", b"sntry", "u_", "[0-9a-f]{64}"),
    Shape("sentry-token", b"sntry", "s_eyJ", _BASE64 + "{40,}+={0,2}_" + _BASE64 + "{43}"),
    Shape("together-key", b"tgp_v1_", "", _URLSAFE + "{43}"),
    Shape("vercel-token", b"vck_", "", _ALNUM + "{56}"),
    Shape("vercel-token", b"vcp_", "", _ALNUM + "{56}"),
    Shape("wandb-key", b"wandb_v1_", "", "[A-Za-z0-9_]{77}"),
    Shape("jwt", b"eyJ", "", _JWT),
)
