"""Made-up credentials, put together as the tests run so that no scanner finds one in the repository."""

import base64
import random
import string

LETTERS = string.ascii_letters + string.digits
URL_SAFE, HEX, CAPITALS = LETTERS + "-_", "0123456789abcdef", string.ascii_uppercase + "234567"
BASE64 = LETTERS + "+/"
BEDROCK_HOST = base64.b64encode(b"bedrock.amazonaws.com").decode()


def tokens(seed=0):
    """(kind, token) for every shape, as its issuer documents it."""
    dice = random.Random(seed)

    def r(length, alphabet=LETTERS):
        return "".join(dice.choices(alphabet, k=length))

    digits = r(12, string.digits)
    jwt = f"eyJ{r(33, URL_SAFE)}.eyJ{r(70, URL_SAFE)}.{r(43, URL_SAFE)}"
    made = {
        "anthropic-key": [f"sk-ant-api03-{r(93, URL_SAFE)}AA", f"sk-ant-oat01-{r(95, URL_SAFE)}"],
        "openrouter-key": [f"sk-or-v1-{r(64, HEX)}"],
        "openai-key": [f"sk-proj-{r(156, URL_SAFE)}", f"sk-svcacct-{r(120, URL_SAFE)}", f"sk-{r(48)}"],
        "api-key": [f"sk-{r(32, HEX)}"],
        "github-token": [*(f"gh{letter}_{r(36)}" for letter in "pousr"), f"github_pat_{r(22)}_{r(59)}"],
        "gitlab-token": [f"glpat-{r(20, URL_SAFE)}"],
        "aws-access-key": [f"AKIA{r(16, CAPITALS)}", f"ASIA{r(16, CAPITALS)}"],
        "google-api-key": [f"AIza{r(35, URL_SAFE)}"],
        "google-oauth-secret": [f"GOCSPX-{r(28, URL_SAFE)}"],
        "google-oauth-token": [f"ya29.{r(120, URL_SAFE)}"],
        "slack-token": [f"xoxb-{digits}-{digits}-{r(24)}", f"xapp-1-A{r(10, CAPITALS)}-{digits}-{r(64, HEX)}"],
        "slack-webhook": [f"https://hooks.slack.com/services/T{r(8, CAPITALS)}/B{r(10, CAPITALS)}/{r(24)}"],
        "discord-webhook": [f"https://discord.com/api/webhooks/{digits}/{r(68, URL_SAFE)}"],
        "stripe-key": [f"sk_live_{r(24)}", f"rk_test_{r(99)}"],
        "stripe-webhook-secret": [f"whsec_{r(32)}"],
        "npm-token": [f"npm_{r(36)}"],
        "pypi-token": [f"pypi-AgE{r(150, URL_SAFE)}"],
        "huggingface-token": [f"hf_{r(34, string.ascii_letters)}"],
        "groq-key": [f"gsk_{r(52)}"],
        "xai-key": [f"xai-{r(80)}"],
        "perplexity-key": [f"pplx-{r(48)}"],
        "replicate-token": [f"r8_{r(37)}"],
        "sendgrid-key": [f"SG.{r(22, URL_SAFE)}.{r(43, URL_SAFE)}"],
        "digitalocean-token": [f"dop_v1_{r(64, HEX)}"],
        "docker-token": [f"dckr_pat_{r(27, URL_SAFE)}"],
        "shopify-token": [f"shpat_{r(32, HEX)}"],
        "linear-key": [f"lin_api_{r(40)}"],
        "notion-token": [f"ntn_{r(46)}"],
        "supabase-token": [f"sbp_{r(40, HEX)}"],
        "tailscale-key": [f"tskey-auth-{r(12)}-{r(32)}"],
        "vault-token": [f"hvs.{r(90, URL_SAFE)}"],
        "age-key": [f"AGE-SECRET-KEY-1{r(58, CAPITALS)}"],
        "1password-token": [f"ops_eyJ{r(600, BASE64)}=="],
        "bedrock-key": [f"ABSK{r(127, BASE64)}=", f"bedrock-api-key-{BEDROCK_HOST}{r(900, BASE64)}"],
        "cerebras-key": [f"csk-{r(48).lower()}"],
        "databricks-token": [f"dapi{r(32, HEX)}", f"dapi{r(32, HEX)}-2"],
        "doppler-token": [f"dp.pt.{r(43)}"],
        "figma-token": [f"figd_{r(40, URL_SAFE)}"],
        "grafana-token": [f"glsa_{r(32)}_{r(8, HEX)}"],
        "heroku-key": [f"HRKU-AA{r(58, URL_SAFE)}"],
        "langsmith-key": [f"lsv2_pt_{r(32, HEX)}_{r(10, HEX)}"],
        "neon-key": [f"napi_{r(64)}"],
        "nvidia-key": [f"nvapi-{r(64, URL_SAFE)}"],
        "pinecone-key": [f"pcsk_{r(6)}_{r(63)}"],
        "planetscale-token": [f"pscale_tkn_{r(43, URL_SAFE)}"],
        "postman-key": [f"PMAK-{r(24, HEX)}-{r(34, HEX)}"],
        "rubygems-key": [f"rubygems_{r(48, HEX)}"],
        "sentry-token": [f"sntryu_{r(64, HEX)}", f"sntrys_eyJ{r(132, BASE64)}=_{r(43, BASE64)}"],
        "together-key": [f"tgp_v1_{r(43, URL_SAFE)}"],
        "vercel-token": [f"vck_{r(56)}", f"vcp_{r(56)}"],
        "wandb-key": [f"wandb_v1_{r(27)}_{r(49)}"],
        "jwt": [jwt],
    }
    # `token` gives the last of a kind, which stays the plainest.
    other_forms = [
        ("anthropic-key", f"sk-ant-usr-{r(94, URL_SAFE)}AA"),
        ("docker-token", f"dckr_oat_{r(32, URL_SAFE)}"),
        ("github-token", f"ghs_{digits[:6]}_{jwt}"),
        ("gitlab-token", f"glrt-t1_{r(40, URL_SAFE)}.{r(9).lower()}"),
        ("gitlab-token", f"gldt-{r(20, URL_SAFE)}"),
        ("google-api-key", f"AQ.Ab8RN6{r(44, URL_SAFE)}"),
        ("slack-token", f"xoxc-{digits}-{digits}-{digits}-{r(64, HEX)}"),
        ("supabase-token", f"sb_secret_{r(22, URL_SAFE)}_{r(8, URL_SAFE)}"),
    ]
    return other_forms + [(kind, token) for kind, some in made.items() for token in some]


def token(kind="github-token", seed=0):
    return dict(tokens(seed))[kind]


def generated(length=32, seed=0):
    return "".join(random.Random(seed).choices(LETTERS, k=length))


def private_key(seed=0, label="RSA PRIVATE KEY"):
    lines = [generated(64, seed * 10 + at) for at in range(5)] + [generated(22, seed) + "=="]
    return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----"])
