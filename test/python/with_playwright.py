"""Usage: with_playwright.py CDP_URL SITE FOLDER. Prints what it found as JSON."""

import json
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

cdp_url, site, folder = sys.argv[1:]

with sync_playwright() as playwright:
    browser = playwright.chromium.connect_over_cdp(cdp_url)
    page = browser.contexts[0].new_page()
    page.goto(f"{site}/me?playwright")
    found = {"user": page.title()}
    page.get_by_role("button", name="Greet").click()
    found["greeting"] = page.text_content("#out")

    note = Path(folder, "note.txt")
    note.write_text("from Python")
    page.set_input_files("#file", note)
    found["uploaded"] = page.evaluate("file.files[0].text()")
    with page.expect_download() as download:
        page.click("#report")
    found["download"] = [download.value.suggested_filename, download.value.failure()]

    stranger = browser.new_context().new_page()
    stranger.goto(f"{site}/me")
    found["stranger"] = stranger.title()
    browser.close()

print(json.dumps(found))
