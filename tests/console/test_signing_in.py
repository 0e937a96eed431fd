import asyncio

import pytest
from playwright.async_api import expect

from tests.console.browsing import button, get, member, post

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_key_signs_in_by_keyboard_and_becomes_a_cookie_that_scripts_cannot_read(
    browsers, team
):
    page = await browsers.new(team.url)
    await page.goto("/tasks?state=failed")
    await expect(page.get_by_label("API key")).to_be_focused()
    await page.keyboard.type("wrong\n")
    await expect(page.get_by_text("The API key is not valid")).to_be_visible()

    await page.get_by_label("API key").fill(f' "{team.key}" ')
    await page.keyboard.press("Enter")

    await expect(page).to_have_url("/tasks?state=failed")
    [cookie] = await page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Lax")
    assert team.key not in cookie["value"]
    assert (await page.request.get("/v1/me")).status == 401


async def test_a_link_works_once_and_a_preview_does_not_spend_it(browsers, fleet, team):
    printed = await asyncio.to_thread(fleet.cli, "console", key=team.key)
    link = printed.stdout.strip()
    first, second = await browsers.new(team.url), await browsers.new(team.url)
    await second.goto(link)
    await first.goto("/pair?code=BCDF-GHJK")

    await first.goto(link)
    await expect(first.get_by_text("team Storefront")).to_be_visible()
    await button(first, "Sign in").click()
    await expect(first).to_have_url("/pair?code=BCDF-GHJK")

    await button(second, "Sign in").click()
    await expect(second.get_by_text("This link has been used")).to_be_visible()
    assert await second.context.cookies() == []


async def test_an_open_page_and_an_unused_link_die_with_their_key(browsers, fleet, team):
    key = await post(team, "/api-keys")
    async with fleet.http(key["key"]) as http:
        link = (await http.post("/v1/sign-in-links")).json()["url"]
    page = await browsers.signed_in(team.url, key["key"])
    await page.goto("/")
    await expect(page.get_by_text("Add your first machine")).to_be_visible()

    await team.http.delete(f"/v1/api-keys/{key['id']}")

    await expect(page).to_have_url("/sign-in")
    await page.goto(link)
    await expect(page.get_by_text("was revoked")).to_be_visible()


async def test_signing_out_ends_a_copy_of_the_cookie_too(page):
    cookies = await page.context.cookies()
    await page.goto("/account")
    await button(page, "Sign out").click()
    await expect(page).to_have_url("/sign-in")

    await page.context.add_cookies(cookies)
    await page.goto("/")
    await expect(page).to_have_url("/sign-in")


async def test_a_form_needs_its_own_sign_ins_token_and_our_origin(browsers, page, team):
    async def token(page):
        await page.goto("/account")
        return await page.locator("[name=csrf]").first.input_value()

    async def submit(csrf, **headers):
        form = {"instruction": "Go", "csrf": csrf}
        return (await page.request.post("/tasks", form=form, headers=headers)).status

    ours, anothers = await token(page), await token(await browsers.signed_in(team.url, team.key))
    assert await submit("") == await submit(anothers) == await submit("é") == 403
    assert await submit(ours, **{"Sec-Fetch-Site": "same-site"}) == 403
    assert await submit(ours, Origin="http://127.0.0.1:1") == 403
    assert (await get(team, "/tasks"))["items"] == []
    assert await submit(ours, Origin=team.url) == 200
    assert len((await get(team, "/tasks"))["items"]) == 1


async def test_signing_in_never_leads_off_the_site(fleet, team):
    async with fleet.http() as http:
        for elsewhere in ("//example.test", "/\\example.test", "https://example.test", "/\t/a"):
            reply = await http.post("/sign-in", data={"key": team.key, "next": elsewhere})
            assert reply.headers["location"] == "/"


async def test_a_member_sees_and_does_only_what_the_api_allows(browsers, team):
    user, key = await member(team, "Checkout")
    await post(team, "/tasks", instruction="Mine", requester=user)
    other = await post(team, "/tasks", instruction="Not mine")
    page = await browsers.signed_in(team.url, key)

    await page.goto("/")
    await expect(page.locator(".stat", has_text="Queued").locator("b")).to_have_text("1")
    await expect(page.locator("a.title")).to_have_text(["Mine"])
    for path, status in {
        f"/tasks/{other['id']}": 404,
        "/admin/channels": 403,
        "/admin/webhooks": 403,
        "/admin/deliveries": 403,
        "/admin/host-keys": 403,
    }.items():
        assert (await page.request.get(path)).status == status, path
    await page.goto("/account")
    form = {"csrf": await page.locator("[name=csrf]").first.input_value()}
    assert (await page.request.post(f"/tasks/{other['id']}/cancel", form=form)).status == 404
    promotion = form | {"role": "admin"}
    assert (await page.request.post(f"/admin/users/{user}", form=promotion)).status == 403


async def test_behind_https_the_cookie_is_secure_and_bound_to_the_host(fleet, team):
    async with fleet.http() as http:
        proxied = {"X-Forwarded-Proto": "https"}
        reply = await http.post("/sign-in", data={"key": team.key}, headers=proxied)
    cookie = reply.headers.get_list("set-cookie")[0]
    assert cookie.startswith("__Host-")
    assert "; Secure" in cookie
