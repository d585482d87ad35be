"""One feature that takes four sessions, two agents and a pull request."""

from __future__ import annotations

from dejavu._features.setup.demo.story import DAY, SHOP, Story
from dejavu._sources.writers.script import Delegate, Patch, Read, Reply, Request, Shell

_BRANCH = "gift-cards"
_TOTAL = "src/cart/amountDue.ts"
_TOTAL_TEXT = """import type { Cart } from "./types";
import { taxOn } from "./tax";

/** In cents. */
export function amountDue({ items, card }: Cart): number {
  const subtotal = items.reduce((sum, item) => sum + item.price * item.count, 0);
  const tax = taxOn(subtotal);
  return subtotal + tax;
}
"""
_FORM = "src/checkout/GiftCardForm.tsx"
_PASSING = Shell("pnpm test", "Test Files  33 passed (33)\n     Tests  224 passed (224)")


def _commit(commit: str, subject: str, body: str) -> Shell:
    return Shell(f'git commit -am "{subject}\n\n{body}"', f"[{_BRANCH} {commit}] {subject}\n 2 files changed")


FEATURE = (
    Story("claude", SHOP, 5 * DAY + 7, "Take gift cards off the amount due", branch=_BRANCH, steps=(
        Request("Customers should be able to pay with a gift card, in full or in part. Start with the cart's sums."),
        Delegate("Find what reads the cart's sum", (
            Request("List every module that reads amountDue."),
            Shell("rg -l amountDue src", f"{_TOTAL}\nsrc/checkout/Pay.tsx\nsrc/mail/receipt.ts"),
            Reply("The pay button and the receipt read it."),
        )),
        Read(_TOTAL, _TOTAL_TEXT, is_whole=True),
        Patch(_TOTAL, "  return subtotal + tax;", "  const net = subtotal - card.balance;\n  return net + taxOn(net);"),
        Reply("A card's balance now comes off the subtotal, like a discount."),
        Request("No, a gift card is a payment and not a discount. Tax stays on the full price."),
        Patch(_TOTAL, "  const net = subtotal - card.balance;\n  return net + taxOn(net);",
              "  const total = subtotal + tax;\n  return total - Math.min(card.balance, total);"),
        _PASSING,
        _commit("a41f9c2", "Take a gift card off the amount due", "A card is a payment, so it comes off after tax."),
        Reply("The card now comes off after tax, and never takes the amount below zero."),
    )),
    Story("codex", SHOP, 5 * DAY + 2, "A field for the gift card's code", branch=_BRANCH, steps=(
        Request("Add a field for the card's code to the payment step, and show what is left on the card."),
        Patch(_FORM, "return null;",
              'return (\n  <form onSubmit={redeem}>\n    <Field name="code" label="Gift card" />\n'
              "    {card && <Balance left={card.balance - used} />}\n  </form>\n);"),
        Patch("src/checkout/Pay.tsx", "<CardFields />", "<GiftCardForm />\n{amountDue > 0 && <CardFields />}"),
        _PASSING,
        _commit("7be03d1", "Ask for a gift card's code", "The credit card's fields go when nothing is left to pay."),
        Reply("The payment step takes a code, and shows the balance that will remain."),
    )),
    Story("claude", SHOP, 4 * DAY + 4, "Gift cards on the receipt", branch=_BRANCH, steps=(
        Request("List the gift card on the receipt, with only its last four characters. Then open the pull request."),
        Patch("src/mail/receipt.ts", "lines.push(paidBy(payment));",
              "if (card) lines.push(`Gift card …${card.code.slice(-4)}`);\nlines.push(paidBy(payment));"),
        _PASSING,
        _commit("c9d27e8", "List the gift card on the receipt", "The whole code would let any reader spend the rest."),
        Shell('gh pr create --title "Pay with gift cards" --fill', "https://github.com/acme/storefront/pull/214"),
        Reply("The receipt names the card, and the pull request is open."),
    )),
    Story("claude", SHOP, 3 * DAY + 6, "Stop a gift card being spent twice", branch=_BRANCH, steps=(
        Request("The review found that two tabs can spend the same balance. Hold it when the code is entered."),
        Patch(_FORM, "const card = await lookUp(code);", "const card = await hold(code, { minutes: 15 });"),
        _commit("e5a8b40", "Hold a gift card's balance for 15 minutes", "Two tabs could each spend all of it."),
        Shell("pnpm playwright test gift-cards", "Error: expected the hold to end with the cart\n1 failed", 1),
        Reply("A second tab now finds the balance held. Emptying the cart does not yet release it."),
    )),
)  # fmt: skip
