"""Games outlast a server that is killed. `benchmarks/store/kills.py` does it many times."""

from browser import server_process
from playwright.sync_api import expect


def test_an_open_page_carries_on_by_itself_after_a_kill(visit, tmp_path):
    store = f"--store={tmp_path / 'games.sqlite'}"
    with server_process(store) as (server, address):
        person = visit(at=address)
        page = person.page
        person.deal("podmobs", "human", "champion")
        person.play(2)
        server.kill()
    page.locator("#felt button.card").first.click()
    expect(page.locator("#trouble")).to_contain_text("does not answer")
    with server_process(store, f"--port={address.rpartition(':')[2]}"):
        expect(page.locator("#log p", has_text="Blue drafts")).to_have_count(3)
        expect(page.locator("#trouble")).to_be_hidden()
        person.play(1)
        page.close()
    person.errors[:] = [error for error in person.errors if "net::ERR_" not in error]
