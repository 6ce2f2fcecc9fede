"""Usage: with_browser_use.py CDP_URL SITE. Drives browser-use's session with no model, and prints JSON."""

import asyncio
import json
import sys

from browser_use import BrowserSession
from browser_use.browser.events import ClickElementEvent, NavigateToUrlEvent

cdp_url, site = sys.argv[1:3]


async def main():
    session = BrowserSession(cdp_url=cdp_url)
    await session.start()
    await session.event_bus.dispatch(NavigateToUrlEvent(url=f"{site}/me?browser-use", new_tab=True))
    state = await session.get_browser_state_summary()
    button = next(node for node in state.dom_state.selector_map.values() if node.tag_name == "button")
    await session.event_bus.dispatch(ClickElementEvent(node=button))
    text = await session.get_state_as_text()
    await session.stop()
    print(json.dumps({"text": text, "screenshot": bool(state.screenshot)}))


asyncio.run(main())
