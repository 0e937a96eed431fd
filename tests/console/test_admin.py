import pytest
from playwright.async_api import expect

from tests.channels.doubles import Endpoint, Slack
from tests.console.browsing import button, get, post
from tests.support import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_user_is_added_given_a_key_and_deleted_and_the_audit_feed_says_so(page, fleet):
    await page.goto("/admin/users")
    await page.get_by_label("Name").fill("Checkout")
    await page.get_by_label("Chat accounts").fill("slack: T1/U1\ntelegram:7\n")
    await button(page, "Add user").click()
    await expect(page.get_by_role("heading", name="Checkout")).to_be_visible()
    await expect(page.get_by_label("Chat accounts")).to_have_value("slack:T1/U1\ntelegram:7\n")
    await button(page, "Make an API key").click()

    async with fleet.http(await page.locator("pre").text_content()) as http:
        assert (await http.get("/v1/me")).json()["role"] == "member"
        await page.reload()
        await button(page, "Delete user").click()
        await expect(page.get_by_text("No users yet")).to_be_visible()
        assert (await http.get("/v1/me")).status_code == 401

    await page.goto("/admin/audit?type=user")
    await expect(page.locator(".title")).to_have_text(["User deleted", "User created"])


async def test_a_channel_is_added_and_edited_without_its_secrets_coming_back(page, team):
    with Slack() as slack:
        await page.goto("/admin/channels/new/slack")
        for name, value in slack.config.items():
            await page.locator(f"[name='config.{name}']").fill(value)
        await page.get_by_label("To a host").check()
        await page.get_by_role("textbox", name="Project").fill("shop")
        await button(page, "Add channel").click()
        await expect(page.get_by_text("Where the provider posts")).to_be_visible()
        assert "s3cret" not in await page.content()

        await page.get_by_label("Name").fill("Team chat")
        await button(page, "Save").click()
        await expect(page.get_by_role("heading", name="Team chat")).to_be_visible()
        await button(page, "Connect").click()
        [call] = await eventually(lambda: slack.calls)

    assert call.headers["authorization"] == "Bearer xoxb-s3cret"
    [channel] = (await get(team, "/channels"))["items"]
    assert channel["target"] == {"host": {"project": "shop"}}


async def test_an_automation_is_added_edited_paused_and_run(page, team):
    await page.goto("/admin/automations/new")
    await page.get_by_label("Name", exact=True).fill("Nightly")
    await page.get_by_label("Instruction").fill("Audit")
    await page.get_by_label("Schedule").fill("0 3 * * *")
    await page.get_by_label("Permissions").select_option("readonly")
    await button(page, "Add automation").click()
    await expect(page.locator(".head")).to_contain_text("Next in")

    await page.get_by_label("Schedule").fill("")
    await button(page, "Save").click()
    await expect(page.locator(".head")).not_to_contain_text("Next in")
    await button(page, "Pause").click()
    await expect(button(page, "Resume")).to_be_visible()
    await button(page, "Run now").click()
    await page.get_by_role("link", name="a task").click()
    await expect(page.locator(".facts")).to_contain_text("Read only")


async def test_a_failed_delivery_is_retried(page, team):
    with Endpoint() as receiver:
        receiver.script.append((410, {}))
        await page.goto("/admin/webhooks")
        await page.get_by_label("URL").fill(receiver.url)
        await page.get_by_label("Events").fill("user.created, team.*")
        await button(page, "Add webhook").click()
        await expect(page.locator("pre")).to_contain_text("whsec_")
        await post(team, "/users", name="Checkout")
        await eventually(lambda: get(team, "/failed-deliveries"), lambda page: page["items"])

        await page.goto("/admin/webhooks")
        await button(page, "Enable").click()
        await expect(button(page, "Disable")).to_be_visible()
        await page.goto("/admin/deliveries")
        await button(page, "Retry").click()

        await expect(page.get_by_text("Nothing has failed")).to_be_visible()
        first, again = await eventually(lambda: receiver.calls, lambda calls: len(calls) == 2)
    assert first.body == again.body
