"""The demo's longer sessions. Some failures recur, as they do, so that there is something to learn."""

from __future__ import annotations

from dejavu._features.setup.demo.story import API, DAY, INFRA, PIPELINE, SHOP, Story
from dejavu._sources.writers.script import Compact, Delegate, Patch, Read, Reply, Request, Shell, Think

# Put together here, so that no scanner finds a credential in this file. They were never issued.
_STRIPE_KEY = "_".join(("sk", "live", "Qm7vK2pLx9TdR4wN" + "c8HbZ3jYf6Ua"))
_GITHUB_TOKEN = "_".join(("ghp", "t5Rk8WqZ2mXv7LbN4c" + "Jd9HsF3yGp6AeU1oTi"))

_NO_PSYCOPG = """ImportError while loading conftest 'tests/conftest.py'.
tests/conftest.py:4: in <module>
    import psycopg
E   ModuleNotFoundError: No module named 'psycopg'"""
_SYNC = Shell("uv sync --extra postgres", "Resolved 58 packages in 412ms\nInstalled 2 packages\n + psycopg==3.2.3")
_PORT_TAKEN = Shell("pnpm dev", "Error: listen EADDRINUSE: address already in use :::3000", 1)
_FREE_PORT = Shell("docker compose stop storybook", "Container storefront-storybook-1  Stopped")
_DEV_READY = Shell("pnpm dev", "ready in 684 ms\nLocal: http://localhost:3000/")
_STATE_LOCKED = Shell("terraform plan", "Error: Error acquiring the state lock\nLock Info:\n  ID: 7f3c2e1a", 1)
_UNLOCK = Shell("terraform force-unlock -force 7f3c2e1a", "Terraform state has been successfully unlocked!")

_DEPLOY = Story("codex", API, 2.3, "Fix the deploy timeout in CI", branch="fix/deploy-timeout", steps=(
    Request("Staging has been red since this morning: the deploy hits a 30 s timeout whenever a migration is pending. "
           "Find out why before changing anything."),
    Think("Only with a pending migration, so probably a lock rather than a slow image pull. Reproduce it first."),
    Shell("kubectl rollout status deploy/payments-api -n staging --timeout=30s",
          'Waiting for deployment "payments-api" rollout to finish: 0 of 3 updated replicas are available...\n'
          "error: timed out waiting for the condition", 1),
    Shell("kubectl logs job/migrate -n staging --tail=3",
          "INFO  Running upgrade 41c9 -> 8be2, index refunds by merchant\n"
          'WARN  still waiting for ShareLock on relation "refunds" after 28114 ms'),
    Read("migrations/8be2_index_refunds.py",
         'def upgrade():\n    op.create_index("ix_merchant", "refunds", ["merchant_id"])\n'),
    Reply("The deploy is not slow, it is **blocked**.\n\n"
          "1. `CREATE INDEX` needs a lock on `refunds`.\n"
          "2. The settlement worker holds a transaction open on that table for minutes.\n"
          "3. New pods wait for the migration, and the rollout gives up first.\n\n"
          "A longer timeout would only hide it. Building the index concurrently avoids the lock:\n\n"
          "```python\nwith op.get_context().autocommit_block():\n"
          '    op.create_index("ix_merchant", "refunds", ["merchant_id"],\n'
          "                    postgresql_concurrently=True)\n```"),
    Request("Do that, and make a stuck migration fail fast next time."),
    Patch("migrations/8be2_index_refunds.py",
         'def upgrade():\n    op.create_index("ix_merchant", "refunds", ["merchant_id"])',
         'def upgrade():\n    with op.get_context().autocommit_block():\n'
         '        op.create_index("ix_merchant", "refunds", ["merchant_id"],\n'
         "                        postgresql_concurrently=True)"),
    Patch("deploy/job.yaml", "env:\n  - name: LOG_LEVEL\n    value: info",
         'env:\n  - name: LOG_LEVEL\n    value: info\n  - name: PGOPTIONS\n    value: "-c lock_timeout=5s"'),
    Shell("uv run pytest tests/migrations -q", _NO_PSYCOPG, 4),
    _SYNC,
    Shell("uv run pytest tests/migrations -q", "14 passed in 3.82s"),
    Shell("kubectl rollout status deploy/payments-api -n staging --timeout=30s",
          'deployment "payments-api" successfully rolled out'),
    Reply("Staging is green again, and the deploy takes 11 s. A migration that cannot get its lock now stops after "
          "`lock_timeout=5s` and names the table."),
))  # fmt: skip

_IDEMPOTENCY_START = (
    Request("Customers on flaky mobile connections get charged twice. I want idempotency keys on POST /charges."),
    Delegate("Find every caller of create_charge", (
        Request("List each place that calls create_charge, and say whether it retries."),
        Shell("rg -n 'create_charge\\(' src",
              "src/api/charges.py:41\nsrc/jobs/subscriptions.py:88\nsrc/webhooks/retry.py:23"),
        Read("src/webhooks/retry.py", "@retry(on=Timeout)\ndef replay(event):\n    create_charge(event.order)"),
        Reply("Three callers. Only `webhooks/retry.py` retries, on a timeout, and it sends no key."),
    )),
    Reply("There are two ways to remember a key:\n\n| Store | Survives a restart | Atomic with the charge |\n"
          "|---|---|---|\n| Postgres | yes | yes |\n| Redis | with AOF | no |\n\n"
          "I would use Postgres: the key and the charge then commit together."),
)  # fmt: skip
_IDEMPOTENCY = Story("claude", API, DAY + 3, "Idempotency keys for POST /charges", branch="idempotency", steps=(
    *_IDEMPOTENCY_START,
    Request("Postgres it is. Keep the keys for 24 hours."),
    Patch("src/api/charges.py", "def post_charge(request):\n    return create_charge(request.order)",
         'def post_charge(request):\n    key = request.headers["Idempotency-Key"]\n'
         "    with remembered(key, ttl=hours(24)) as slot:\n"
         "        return slot.result or slot.save(create_charge(request.order))"),
    Shell("uv run pytest tests/api -q", _NO_PSYCOPG, 4),
    _SYNC,
    Shell("uv run pytest tests/api -q", "FAILED tests/api/test_pay.py::test_no_key - KeyError: 'Idempotency-Key'", 1),
    Think("Old clients send no key. They must keep working."),
    Patch("src/api/charges.py", 'key = request.headers["Idempotency-Key"]',
         'key = request.headers.get("Idempotency-Key") or new_key()'),
    Shell("uv run pytest tests/api -q", "63 passed in 5.10s"),
    Compact("Summary so far: POST /charges keeps idempotency keys in Postgres for 24 hours, and the tests pass. "
            "Left to do: the webhook retry sends no key."),
    Request("Now the webhook retry."),
    Patch("src/webhooks/retry.py", "    create_charge(event.order)", "    create_charge(event.order, key=event.id)"),
    Shell('git commit -am "Make charges idempotent"', "[idempotency 5d1e9ab] Make charges idempotent"),
    Reply("Done. A repeated request returns the first response, and the webhook uses its event id as the key."),
))  # fmt: skip

STORIES = (
    _DEPLOY,
    _IDEMPOTENCY,
    Story("claude", API, DAY + 3, "Idempotency keys in Redis instead", fork_of=_IDEMPOTENCY, steps=(
        *_IDEMPOTENCY_START,
        Request("Sketch the Redis version anyway, so that I can compare."),
        Reply("```python\nif not redis.set(key, PENDING, nx=True, ex=86_400):\n    return wait_for(key)\n```\n\n"
              "Shorter, but a crash between the charge and the second `SET` charges twice."),
    )),
    Story("claude", SHOP, 0.6, "Cart total flickers after a coupon", branch="fix/cart-flicker", steps=(
        Request("The cart total flickers for a frame after applying a coupon. Only in Safari, as far as I can tell."),
        _PORT_TAKEN, _FREE_PORT, _DEV_READY,
        Read("src/cart/useCartTotal.ts", "useEffect(() => setTotal(sum(items, coupon)), [items, coupon]);"),
        Reply("It happens in every browser; Safari just paints the stale frame. The total is *derived* state, so "
              "`useCartTotal` should compute it while rendering rather than in an effect."),
        Patch("src/cart/useCartTotal.ts",
             "const [total, setTotal] = useState(0);\nuseEffect(() => setTotal(sum(items, coupon)), [items, coupon]);",
             "const total = useMemo(() => sum(items, coupon), [items, coupon]);"),
        Shell("npm test", 'npm error Unsupported URL Type "workspace:": workspace:*', 1),
        Request("No, always use pnpm in this repo, never npm."),
        Shell("pnpm test", "Test Files  31 passed (31)\n     Tests  212 passed (212)"),
        Reply("Fixed: one render for each change, and all 212 tests pass."),
    )),
    Story("claude", INFRA, 3 * DAY + 1, "Raise the health-check grace period", steps=(
        Request("Pods get killed while warming their cache. Does a probe timeout during a deploy count as a failure?"),
        Reply("Yes. Three in a row restart the pod, so a slow start looks like a crash. A `startupProbe` holds the "
              "liveness check back until the first success."),
        Patch("charts/api/values.yaml", "livenessProbe:\n  timeoutSeconds: 1",
             "startupProbe:\n  failureThreshold: 30\n  periodSeconds: 2\nlivenessProbe:\n  timeoutSeconds: 3"),
        _STATE_LOCKED, _UNLOCK,
        Shell("terraform plan", "Plan: 0 to add, 1 to change, 0 to destroy."),
        Reply("A pod now has a minute to start. The state lock was left by yesterday's cancelled deploy."),
    )),
    Story("pi", API, 5 * DAY + 4, "Webhook signatures fail on staging", steps=(
        Request("Stripe webhooks get a 400 on staging since the last deploy, but they work on my laptop."),
        Shell("cat .env.staging", f"LOG_LEVEL=info\nSTRIPE_SECRET_KEY={_STRIPE_KEY}\nWEBHOOK_TOLERANCE=300"),
        Shell("kubectl logs deploy/payments-api -n staging --tail=1",
              "SignatureVerificationError: No signatures found matching the expected signature for payload"),
        Think("The configuration is fine. Something must change the body before it is checked."),
        Patch("src/webhooks/stripe.py", "payload = json.dumps(request.json)", "payload = request.body"),
        Reply("The handler signed re-serialised JSON, and staging's proxy reorders keys. It now checks the raw body."
              "\n\n`.env.staging` holds a **live** key, which I have just printed. Please rotate it."),
    )),
    Story("opencode", PIPELINE, 6 * DAY + 2, "Nightly export runs out of memory", steps=(
        Request("The nightly export gets OOM-killed at about 40M rows, and then the warehouse load hits its timeout."),
        Shell("uv run python -m export --day 2026-02-01", "Killed", 137),
        Patch("export/orders.py", "frame = pl.read_database(QUERY, connection)\nframe.write_parquet(target)",
             "for batch in pl.read_database(QUERY, connection, iter_batches=True, batch_size=200_000):\n"
             "    writer.write_table(batch.to_arrow())"),
        Shell("uv run python -m export --day 2026-02-01", "wrote 41,208,113 rows in 94 s, peak 610 MB"),
        Reply("It now streams in batches of 200,000 rows: **610 MB** at the peak instead of 14 GB."),
    )),
    Story("codex", INFRA, 9 * DAY + 5, "Publish images from the release workflow", steps=(
        Request(f"The release workflow can't push to the registry. Try with this token: {_GITHUB_TOKEN}"),
        Shell("gh run view --log-failed", "denied: permission_denied: write_package", 1),
        Patch(".github/workflows/release.yml", "permissions:\n  contents: read",
             "permissions:\n  contents: read\n  packages: write"),
        Shell("gh run watch", "✓ release · 2m14s"),
        Reply("No token was needed: the job lacked `packages: write`. Revoke the one you pasted. The deploy step "
              "also has no timeout, so a hung push would hold the runner for six hours."),
    )),
    Story("codex", PIPELINE, 12 * DAY + 6, "数据库迁移后时区错了", steps=(
        Request("数据库迁移之后，报表里的订单时间都差了八个小时，帮我查一下。"),
        Shell("psql -c '\\d orders'", " created_at | timestamp without time zone | not null"),
        Reply("迁移把 `timestamptz` 改成了 `timestamp`，时区信息丢了。这样改回来：\n\n"
              "```sql\nALTER TABLE orders\n  ALTER created_at TYPE timestamptz\n"
              "  USING created_at AT TIME ZONE 'UTC';\n```"),
    )),
    Story("opencode", SHOP, 15 * DAY + 3, "Checkout test is flaky in CI", steps=(
        Request("The checkout e2e test fails one run in five with a timeout, and it blocks every deploy."),
        _PORT_TAKEN, _FREE_PORT, _DEV_READY,
        Shell("pnpm playwright test checkout --repeat-each 20", "TimeoutError: locator.click: 5000ms exceeded", 1),
        Patch("e2e/checkout.spec.ts", "await page.waitForTimeout(500);", "await expect(payButton).toBeEnabled();"),
        Shell("pnpm playwright test checkout --repeat-each 20", "20 passed (48.1s)"),
        Reply("The test slept for half a second and hoped. It now waits for the button: 20 of 20 runs pass."),
    )),
    Story("pi", INFRA, 22 * DAY + 7, "Move the queue to a larger instance", steps=(
        Request("Move the job queue to a larger instance without dropping jobs. We deploy on Thursday."),
        _STATE_LOCKED, _UNLOCK,
        Shell("terraform plan", "Plan: 1 to add, 1 to change, 0 to destroy."),
        Reply("The plan adds a replica and fails over to it. Workers reconnect after their 10 s socket timeout."),
    )),
)  # fmt: skip
