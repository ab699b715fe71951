"""Chromium for any test, and markers who each work in a browser of their own."""

import shutil
from contextlib import contextmanager

import pytest

needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="it needs Chromium")


class Marker:
    def __init__(self, browser, path):
        self.page, self.folder, self.errors = browser.new_page(), path.parent, []
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("dialog", lambda dialog: self.errors.append(dialog.message))
        self.page.goto(path.as_uri())

    def text(self, name):
        return self.page.inner_text(f"#{name}")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def comment(self, text):
        self.press("c")
        self.page.keyboard.insert_text(text)
        self.press("Escape")

    def download(self, name):
        with self.page.expect_download() as waiting:
            self.page.click("#download")
        waiting.value.save_as(self.folder / name)
        assert not self.errors
        return self.folder / name


@contextmanager
def chromium():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        path, arguments = shutil.which("chromium"), ["--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=path, args=arguments)
