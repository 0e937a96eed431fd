"""`client.webhooks`"""

from collections.abc import Sequence

from outrider.api.webhooks import Webhook
from outrider.client.plans import Call, Delete, Listing
from outrider.client.resource import AnySession, Resource, operation, path


class Webhooks(Resource[AnySession]):
    @operation
    def create(self, url: str, *, types: Sequence[str] | None = None) -> Call[Webhook]:
        """Only this result has the `secret`."""
        return Call(Webhook, "POST", path("webhooks"), {"url": url, "types": types})

    @operation
    def get(self, webhook: str) -> Call[Webhook]:
        return Call(Webhook, "GET", path("webhooks", webhook))

    @operation
    def list(self, *, limit: int | None = None) -> Listing[Webhook]:
        return Listing(Webhook, path("webhooks"), limit)

    @operation
    def update(
        self,
        webhook: str,
        *,
        url: str | None = None,
        types: Sequence[str] | None = None,
        enabled: bool | None = None,
    ) -> Call[Webhook]:
        body = {"url": url, "types": types, "enabled": enabled}
        return Call(Webhook, "PATCH", path("webhooks", webhook), body)

    @operation
    def delete(self, webhook: str) -> Delete:
        return Delete(path("webhooks", webhook))
