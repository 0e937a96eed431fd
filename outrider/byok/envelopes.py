"""The 17 message types. Checking an envelope's `type` narrows its `payload`."""

from typing import Annotated, Literal

from pydantic import AfterValidator, ConfigDict

from outrider.byok import payloads
from outrider.byok.base import Integer, Omittable, Timestamp, Uuid, WireModel


def _not_empty(text: str) -> str:
    # Not min_length, which also refuses half a surrogate pair.
    if not text:
        raise ValueError("must not be empty")
    return text


_TaskId = Annotated[str, AfterValidator(_not_empty)]


class _Envelope(WireModel):
    model_config = ConfigDict(alias_generator=None)  # only payloads are camelCase

    v: Integer
    id: Uuid
    ts: Timestamp
    type: str
    task_id: Omittable[_TaskId] = None
    session_ref: Omittable[str] = None
    seq: Omittable[Integer] = None


class _FromDevice(_Envelope):
    task_id: _TaskId


class _FromServer(_Envelope):
    task_id: _TaskId
    seq: Integer


class ConnHello(_Envelope):
    type: Literal["conn.hello"]
    payload: payloads.ConnHelloPayload


class ConnAck(_Envelope):
    type: Literal["conn.ack"]
    seq: Integer
    payload: payloads.ConnAckPayload


class TaskOffer(_FromServer):
    type: Literal["task.offer"]
    payload: payloads.TaskOfferPayload


class TaskApprove(_FromServer):
    type: Literal["task.approve"]
    payload: payloads.TaskApprovePayload


class TaskReject(_FromServer):
    type: Literal["task.reject"]
    payload: payloads.TaskRejectPayload


class TaskCancel(_FromServer):
    type: Literal["task.cancel"]
    payload: payloads.TaskCancelPayload


class TaskSteer(_FromServer):
    type: Literal["task.steer"]
    payload: payloads.TaskSteerPayload


class TaskClaim(_FromDevice):
    type: Literal["task.claim"]
    payload: payloads.TaskClaimPayload


class TaskStarted(_FromDevice):
    type: Literal["task.started"]
    payload: payloads.TaskStartedPayload


class TaskDecline(_FromDevice):
    type: Literal["task.decline"]
    payload: payloads.TaskDeclinePayload


class TaskProgress(_FromDevice):
    type: Literal["task.progress"]
    payload: payloads.TaskProgressPayload


class TaskArtifact(_FromDevice):
    type: Literal["task.artifact"]
    payload: payloads.TaskArtifactPayload


class TaskAwaitApproval(_FromDevice):
    type: Literal["task.await_approval"]
    payload: payloads.TaskAwaitApprovalPayload


class TaskComplete(_FromDevice):
    type: Literal["task.complete"]
    payload: payloads.TaskCompletePayload


class TaskFail(_FromDevice):
    type: Literal["task.fail"]
    payload: payloads.TaskFailPayload


class TaskCancelled(_FromDevice):
    type: Literal["task.cancelled"]
    payload: payloads.TaskCancelledPayload


class TaskApprovalResolved(_FromDevice):
    type: Literal["task.approval_resolved"]
    payload: payloads.TaskApprovalResolvedPayload


ServerTaskEnvelope = TaskOffer | TaskApprove | TaskReject | TaskCancel | TaskSteer
DeviceTaskEnvelope = (
    TaskClaim
    | TaskStarted
    | TaskDecline
    | TaskProgress
    | TaskArtifact
    | TaskAwaitApproval
    | TaskComplete
    | TaskFail
    | TaskCancelled
    | TaskApprovalResolved
)
Envelope = ConnHello | ConnAck | ServerTaskEnvelope | DeviceTaskEnvelope
