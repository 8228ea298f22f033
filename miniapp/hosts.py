"""Whose scripts the pages load, and the policy that allows those and no others."""

from dataclasses import dataclass

from yarl import URL

_STRIPE_JS = "https://js.stripe.com https://*.js.stripe.com"


@dataclass(frozen=True)
class Hosts:
    """With another API address, that service's script comes from there too, so nothing goes to the real host."""

    stripe_api_url: str | None
    telegram_api_url: str | None

    @property
    def stripe_script(self) -> str:
        return f"{self.stripe_api_url or 'https://js.stripe.com'}/endive/stripe.js"

    @property
    def telegram_script(self) -> str:
        return f"{self.telegram_api_url or 'https://telegram.org'}/js/telegram-web-app.js"

    @property
    def content_security_policy(self) -> str:
        stripe, telegram = (url and str(URL(url).origin()) for url in (self.stripe_api_url, self.telegram_api_url))
        return "; ".join(
            [
                "default-src 'none'",
                "base-uri 'none'",
                "form-action 'none'",
                "style-src 'self'",
                f"img-src 'self' data: {stripe or 'https://*.stripe.com'}",
                f"script-src 'self' {stripe or _STRIPE_JS} {telegram or 'https://telegram.org'}",
                f"connect-src 'self' {stripe or 'https://api.stripe.com'}",
                f"frame-src {stripe or _STRIPE_JS + ' https://hooks.stripe.com'}",
                f"frame-ancestors {telegram or 'https://web.telegram.org'}",
            ]
        )
