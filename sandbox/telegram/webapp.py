"""Launching a Mini App: its signed data, its theme and its address."""

import hmac
import json
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote, urlencode

SCRIPT = Path(__file__).with_name("telegram-web-app.js")

LIGHT_THEME = {
    "bg_color": "#ffffff",
    "secondary_bg_color": "#efeff4",
    "section_bg_color": "#ffffff",
    "header_bg_color": "#ffffff",
    "bottom_bar_bg_color": "#f2f2f2",
    "text_color": "#000000",
    "hint_color": "#707579",
    "link_color": "#2481cc",
    "button_color": "#2481cc",
    "button_text_color": "#ffffff",
    "accent_text_color": "#2481cc",
    "subtitle_text_color": "#707579",
    "destructive_text_color": "#df3f40",
    "section_header_text_color": "#6d6d72",
    "section_separator_color": "#e7e7e7",
}
DARK_THEME = {
    "bg_color": "#17212b",
    "secondary_bg_color": "#232e3c",
    "section_bg_color": "#17212b",
    "header_bg_color": "#17212b",
    "bottom_bar_bg_color": "#17212b",
    "text_color": "#f5f5f5",
    "hint_color": "#708499",
    "link_color": "#6ab3f3",
    "button_color": "#5288c1",
    "button_text_color": "#ffffff",
    "accent_text_color": "#6ab2f2",
    "subtitle_text_color": "#708499",
    "destructive_text_color": "#ec3942",
    "section_header_text_color": "#6ab3f3",
    "section_separator_color": "#111921",
}


def sign_init_data(fields: Mapping[str, str], token: str) -> str:
    key = hmac.digest(b"WebAppData", token.encode(), "sha256")
    message = "\n".join(f"{name}={value}" for name, value in sorted(fields.items()))
    return urlencode({**fields, "hash": hmac.digest(key, message.encode(), "sha256").hex()}, quote_via=quote)


def launch_url(url: str, init_data: str, *, dark: bool = False) -> str:
    """The address at which a client opens the Mini App at `url`."""
    launch = {
        "tgWebAppData": init_data,
        "tgWebAppVersion": "9.0",
        "tgWebAppPlatform": "web",
        "tgWebAppThemeParams": json.dumps(DARK_THEME if dark else LIGHT_THEME, separators=(",", ":")),
    }
    page, _, route = url.partition("#")
    separator = "" if not route else "&" if "?" in route else "?"
    return f"{page}#{route}{separator}{urlencode(launch, quote_via=quote)}"
