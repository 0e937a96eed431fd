"""What channels, automations and webhooks share: a hash each, in an index of their team's."""

from dataclasses import dataclass

from routing.access.principal import Principal
from routing.errors import not_found
from routing.ids import partition_of
from routing.store.client import Store
from routing.store.layout import Key
from routing.store.records import Index, Record, read_record


@dataclass(frozen=True)
class Catalog:
    noun: str
    records: Key
    index: Key

    def of(self, team: str) -> Index:
        partition = partition_of(team)
        return Index(partition, self.index(partition, team), self.records)

    async def find(self, store: Store, partition: int, id: str) -> Record | None:
        return await read_record(store, partition, self.records(partition, id))

    async def get(self, store: Store, caller: Principal, id: str) -> Record:
        record = await self.find(store, caller.partition, id)
        if record is None or not caller.owns(record["team"], record.get("requester")):
            raise not_found(self.noun)
        return record
