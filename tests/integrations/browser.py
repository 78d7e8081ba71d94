"""A served table, and a person who plays at it by clicking."""

import os
import random
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 780}
#: Long enough for a game's rules to compile.
PATIENCE = 90_000


@contextmanager
def served(*words):
    """`cardclash serve` on a free port of loopback. Yields its address."""
    command = [sys.executable, "-m", "cardclash", "serve", "--port", "0", *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
        finally:
            server.terminate()


@contextmanager
def chromium():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert path, "install Chromium, or set CHROMIUM to a browser's path"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


class Person:
    def __init__(self, browser, address, viewport=DESKTOP):
        self.page = browser.new_context(viewport=viewport, reduced_motion="reduce").new_page()
        self.page.set_default_timeout(PATIENCE)
        self.errors, self.luck = [], random.Random(0)
        self.page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.goto(address)

    def deal(self, game, *players, **options):
        page = self.page
        page.check(f"input[value={game}]")
        for name, value in options.items():
            page.select_option(f"select[name={name}]".replace("=seats", "=players"), str(value))
        for seat, player in enumerate(players):
            page.locator("#seats select").nth(seat).select_option(player)
        page.click("#start-button")
        page.select_option("#pace", "0")

    def await_turn(self):
        """Returns whether the game goes on."""
        self.page.wait_for_selector("#bar.yours, #bar.over")
        return self.page.get_attribute("#bar", "class") == "yours"

    def move(self):
        """Click a card or button at random, and a target if it asks for one."""
        page = self.page
        choices = page.locator("#felt button, #buttons button:not(:text('End turn'))")
        choice = choices.nth(self.luck.randrange(choices.count())) if choices.count() else None
        told = page.locator("#log p").count()
        felt = page.query_selector("#felt > *")
        (choice or page.get_by_text("End turn", exact=True)).click()
        if page.locator("#felt .target").count():
            felt = page.query_selector("#felt > *")
            page.locator("#felt .target").first.click()
        felt.wait_for_element_state("hidden")
        assert page.locator("#log p").count() >= told

    def play(self, moves=10_000):
        for _ in range(moves):
            if not self.await_turn():
                return
            self.move()
        self.await_turn()
