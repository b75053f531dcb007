import csv

import httpx
import pytest
from playwright.sync_api import expect

from db import releases, search
from service.console.case_page import write_report
from tests.rig.cases import OPERATOR, decide, shown, submit
from workers.inline import run_case

pytestmark = pytest.mark.parametrize("backend", ["postgresql"])
MARKUP = "<img src=x onerror=alert(1)>'\"&amp;"


@pytest.fixture
def page(browser, address):
    """Fails the test on a script error, on what the page's policy blocks, and on a foreign request."""
    context, faults = browser.new_context(base_url=address), []
    page = context.new_page()
    page.on("pageerror", faults.append)
    page.on(
        "console", lambda message: "Content Security Policy" in message.text and faults.append(message.text)
    )
    page.on(
        "request",
        lambda request: request.url.startswith((address, "data:", "file:")) or faults.append(request.url),
    )
    yield page
    context.close()
    assert faults == []


def sign_in(page, key):
    page.goto("/")
    page.get_by_label("Your key").fill(key)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()


def test_a_reviewer_uploads_watches_overturns_by_keyboard_and_exports(
    page, key, records, sample_release, photo
):
    releases.activate(records, lambda _: sample_release, "tests", "")
    sign_in(page, key("reviewer"))
    page.get_by_role("link", name="Upload").click()
    page.get_by_label("Drop photos").set_input_files(
        {"name": MARKUP, "mimeType": "", "buffer": photo.read_bytes()}
    )
    page.get_by_label("Reference").fill(f"={MARKUP}")
    page.get_by_role("button", name="Verify").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Waiting its turn")

    run_case(records, case := page.url.rpartition("/")[2])
    expect(page.get_by_role("heading", level=1)).to_have_text("Rejected", timeout=30_000)
    expect(page.get_by_text("like a black-and-white copy")).to_be_visible()
    page.wait_for_load_state()
    assert page.get_by_alt_text("The enrolled specimen").evaluate("picture => picture.naturalWidth")

    page.keyboard.press("a")
    page.keyboard.type(f"rare {MARKUP}")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Accepted by reviewer")
    assert page.get_by_text("<img src=x onerror=alert(1)>").count() == 3
    assert (shown(records, case).machine_verdict, shown(records, case).review.note) == (
        "reject",
        f"rare {MARKUP}",
    )

    submit(records)
    page.get_by_role("link", name="Cases").click()
    page.get_by_label("Reference").fill(f"={MARKUP}")
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_role("row")).to_have_count(2)
    assert page.locator("img").count() == 0
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    (row,) = csv.DictReader(download.value.path().read_text().splitlines())
    assert (row["id"], row["reference"], row["verdict"]) == (case, f"'={MARKUP}", "accept")


def test_the_queue_is_worked_oldest_first(page, key, records):
    oldest, newest = (decide(records, submit(records)) for _ in range(2))
    sign_in(page, key("reviewer"))
    page.get_by_role("link", name="Open the oldest").click()
    page.wait_for_url(f"**/{oldest}")
    page.keyboard.press("r")
    page.keyboard.type("a print")
    page.get_by_role("button", name="Record decision").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Rejected by reviewer")
    page.wait_for_load_state()
    page.keyboard.press("n")
    page.wait_for_url(f"**/{newest}")


def test_every_page_fits_a_phone_and_an_auditor_can_only_look(page, key, records):
    case = decide(records, submit(records, reference="x" * 200))
    page.set_viewport_size({"width": 360, "height": 740})
    sign_in(page, key("auditor"))
    for path in ("", "/queue", "/cases", "/upload", f"/cases/{case}"):
        assert page.goto(f"/console{path}").status == (403 if path == "/upload" else 200)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    assert page.get_by_role("button", name="Record decision").count() == 0
    page.get_by_role("button", name="Sign out").click()
    assert page.goto("/console").url.endswith("/sign-in")


def test_the_api_page_works_offline(page, key):
    sign_in(page, key("platform"))
    page.goto("/docs")
    page.get_by_text("Submit Case").click()
    expect(page.get_by_text("Your own id for the applicant")).to_be_visible()


def test_a_report_is_one_file_that_needs_no_server(page, records, photo, tmp_path):
    run_case(records, case := submit(records, photo.read_bytes()))
    write_report(records, OPERATOR, case, tmp_path / "case.html")
    page.goto((tmp_path / "case.html").as_uri())
    assert page.get_by_alt_text("The document, straightened").evaluate("picture => picture.naturalWidth")
    assert page.locator("a, form, script").count() == 0


def test_a_form_from_another_site_or_without_its_token_changes_nothing(address, key, records):
    case, secret = decide(records, submit(records)), key("reviewer")
    visitor = httpx.Client(base_url=f"{address}/console", trust_env=False)
    foreign = [{"Origin": "https://evil.example"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}]
    for headers in foreign:
        assert visitor.post("/sign-in", data={"key": secret}, headers=headers).status_code == 403
    assert visitor.post("/sign-in", data={"key": "wrong"}).status_code == 401
    assert "httponly" in visitor.post("/sign-in", data={"key": secret}).headers["set-cookie"].lower()
    token = visitor.get("/queue").text.partition('name="token" value="')[2][:64]

    review = {"verdict": "accept", "note": "ok"}
    for headers, sent in [*((headers, token) for headers in foreign), ({}, ""), ({}, "é" * 64)]:
        assert (
            visitor.post(f"/cases/{case}/review", data=review | {"token": sent}, headers=headers).status_code
            == 403
        )
        assert (
            visitor.post(
                "/upload", data={"token": sent}, files={"captures": b"x"}, headers=headers
            ).status_code
            == 403
        )
    assert [row.verdict for row in search.every(records.database, None, search.Filters())] == ["review"]
    assert visitor.post(f"/cases/{case}/review", data=review | {"token": token}).status_code == 303
