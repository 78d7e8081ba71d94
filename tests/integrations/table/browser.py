"""A served table, and a person who plays at it by clicking."""

import os
import random
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import cache

from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
DESKTOP, LAPTOP = {"width": 1280, "height": 800}, {"width": 1366, "height": 625}
PHONE, SMALL_PHONE = {"width": 390, "height": 664}, {"width": 320, "height": 640}
#: Long enough for a game's rules to compile.
PATIENCE = 150_000
MARKUP, SEAT_LIKE = "<img src=x onerror=alert(1)>", "Old player_1"
DOING_NOTHING = re.compile("^(End turn|Pass|Take the hit)$")
expect.set_options(timeout=30_000)
#: The headless shell has no windows to build, so it starts and opens pages much sooner.
PROGRAMS = {"chromium": ["chromium-headless-shell", "chromium"], "firefox": ["firefox-esr"]}
#: Without a GPU, painting shadows and gradients takes most of a test's time. They move nothing.
FLAT = """if (location.host) {
  const sheet = new CSSStyleSheet();
  const plain = ["box-shadow", "background-image", "filter", "text-shadow"];
  sheet.replaceSync(`* { ${plain.map((name) => `${name}: none !important;`).join(" ")} }`);
  document.adoptedStyleSheets = [sheet];
}"""
SEEDED = """(seed) => {
  const plain = window.fetch;
  window.fetch = (path, request) => plain(path, path.startsWith("api/games?")
    ? { ...request, body: JSON.stringify({ ...JSON.parse(request.body), seed }) } : request);
}"""
#: Playwright's own waits look only every half second after the first few.
AWAIT = """async ([selector, patience]) => {
  const deadline = Date.now() + patience;
  while (!document.querySelector(selector)) {
    if (Date.now() > deadline) throw new Error(`${selector} never came`);
    await new Promise((wake) => setTimeout(wake, 10));
  }
  return document.querySelector(selector).className;
}"""
CLICK_AT_ONCE = "(found) => found[0].click()"
KEEP_DOWNLOAD = """() => {
  const plain = URL.createObjectURL;
  URL.createObjectURL = (blob) => plain((window.saved = blob));
}"""
WATCH = """(selector) => {
  const seen = ((window.frames_of ??= {})[selector] = []);
  const look = () => {
    const found = [...document.querySelectorAll(selector)];
    if (found.length) seen.push(found.map((node) => node.textContent));
    requestAnimationFrame(look);
  };
  look();
}"""


@contextmanager
def server_process(*words):
    """`cardclash serve`, by default on a free port of loopback. Yields it and its address."""
    port = [] if any(str(word).startswith("--port") for word in words) else ["--port=0"]
    command = [sys.executable, "-m", "cardclash", "serve", *port, *map(str, words)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
        finally:
            server.terminate()


@contextmanager
def served(*words):
    with server_process(*words) as (_, address):
        yield address


@contextmanager
def browsers():
    """Yields a function that starts `chromium` or `firefox`, each only once."""
    with sync_playwright() as playwright:

        @cache
        def start(name):
            installed = filter(None, map(shutil.which, PROGRAMS[name]))
            path = os.environ.get(name.upper()) or next(installed, None)
            assert path, f"install {PROGRAMS[name][0]}, or set {name.upper()} to the browser's path"
            if name == "firefox":
                return playwright.firefox.launch(channel="moz-firefox", executable_path=path)
            return playwright.chromium.launch(executable_path=path, args=QUIET)

        yield start


class Person:
    def __init__(self, browser, address, viewport=DESKTOP, pace=0):
        motion = "no-preference" if pace else "reduce"
        self.context = browser.new_context(viewport=viewport, reduced_motion=motion)
        self.context.add_init_script(f"if (location.host) localStorage.pace ??= '\"{pace}\"'")
        if browser.browser_type.name == "chromium":
            self.context.add_init_script(FLAT)
        self.errors, self.luck, self.clicks = [], random.Random(0), 0
        self.uses_mouse = True
        self.open(address)

    def open(self, address):
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE)
        self.page.on("console", lambda line: line.type == "error" and self.errors.append(line.text))
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.goto(address)

    def make_forced_moves(self):
        """As someone who has told the table, on an earlier day, not to play them itself."""
        self.page.evaluate("localStorage.automatic = false")
        self.page.reload()

    def choose(self, game, *players, rolls=False, **options):
        page = self.page
        page.check(f"input[value={game}]")
        for name, value in options.items():
            choice = f"select[name={name}]".replace("=seats", "=players")
            if page.locator(f"details:not([open]) {choice}").count():
                page.get_by_text("More house rules").click()
            page.select_option(choice, str(value))
        for seat, player in enumerate(players):
            page.locator("#seats select").nth(seat).select_option(player)
        if page.locator("#roll").count():
            page.set_checked("#roll", rolls)

    def deal(self, game, *players, seed=None, **options):
        """The page never sends a seed, so one is slipped into its request."""
        self.choose(game, *players, **options)
        if seed is not None:
            self.page.evaluate(SEEDED, seed)
        self.page.click("#start-button")
        self.page.wait_for_selector("#felt > *")

    def await_turn(self):
        """Returns whether the game goes on."""
        return self.page.evaluate(AWAIT, ["#bar.yours, #bar.over", PATIENCE]) == "yours"

    def move(self):
        """Click a card or button at random, and a target if it asks for one."""
        page = self.page
        choices = page.locator("#felt button.card, #buttons button:not(.back, :text('End turn'))")
        count, ending = choices.count(), page.get_by_text("End turn", exact=True)
        self.click(choices.nth(self.luck.randrange(count)) if count else ending)
        while page.locator("#bar.yours").count() and page.locator("#felt .target").count():
            self.click(page.locator("#felt .target").first)

    def click(self, choice):
        """Returns once the table has been drawn anew."""
        self.page.evaluate("document.querySelector('#felt > *').dataset.old = ''")
        if self.uses_mouse:
            choice.click()
        else:
            choice.evaluate_all(CLICK_AT_ONCE)
        self.clicks += 1
        self.page.evaluate(AWAIT, ["#felt > :first-child:not([data-old])", PATIENCE])

    def double_click(self, choice, across=0.5):
        """The second click lands on what the first has drawn, and says that it came 0.2 s later."""
        box, began = choice.bounding_box(), time.time()
        spot = {"x": box["x"] + box["width"] * across, "y": box["y"] + box["height"] / 2}
        devtools = self.context.new_cdp_session(self.page)
        for count in (1, 2):
            click = spot | {"button": "left", "clickCount": count, "timestamp": began + 0.2 * count}
            for kind in ("mousePressed", "mouseReleased"):
                devtools.send("Input.dispatchMouseEvent", click | {"type": kind})
            time.sleep(0.5)

    def play(self, moves=10_000):
        for _ in range(moves):
            if not self.await_turn():
                return
            self.move()
        self.await_turn()

    def give_way(self):
        """Do nothing, if the rules allow that."""
        nothing = self.page.locator("#buttons button", has_text=DOING_NOTHING)
        if nothing.count():
            self.click(nothing)
        else:
            self.move()

    def play_until(self, selector, move=None):
        """This only sets a scene, so it spares the frames that a mouse would wait for."""
        self.uses_mouse = False
        while self.await_turn() and not self.page.locator(selector).count():
            (move or self.move)()
        self.uses_mouse = True
        assert self.page.locator(selector).count(), f"the game ended without {selector}"

    def concede(self):
        self.page.click("#concede-button")
        self.page.click("#concede [value=yes]")

    def replay(self):
        """Save the replay, and return what was saved."""
        self.page.evaluate("delete window.saved")  # Or an earlier one might be read first.
        self.page.evaluate(KEEP_DOWNLOAD)
        self.page.get_by_text("Save replay").click()
        self.page.wait_for_function("() => window.saved")
        return self.page.evaluate("window.saved.text()")

    def count_moves(self):
        """From now on, `moves_sent` lists those that the page makes."""
        self.moves_sent = []
        self.page.on("request", lambda sent: "/moves" in sent.url and self.moves_sent.append(sent))

    def watch(self, selector):
        """From now on, `seen` notes the text of whatever matches at each frame."""
        self.page.evaluate(WATCH, selector)

    def seen(self, selector):
        return self.page.evaluate("(selector) => window.frames_of[selector]", selector)
